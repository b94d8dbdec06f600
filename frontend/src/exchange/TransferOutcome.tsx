import { Alert, Button, Group, List, Stack, Text, Title } from "@mantine/core";
import { Download } from "lucide-react";

import type { Schemas } from "../api/client";
import { downloadOrExplain } from "../api/download";
import { DataTable } from "../components/DataTable";
import { Figures } from "../components/Figures";
import { fileSize, plural } from "../components/format";
import { UnfinishedJob } from "../jobs/JobProgress";
import { isActive, type Job, useJob, useRefreshAfterJobs } from "../jobs/queries";

export type ImportReport = Required<Schemas["ImportReport"]>;
export type ExportReport = Schemas["ExportReport"];

function Remarks({ remarks }: { remarks: string[] }) {
  return (
    <List size="sm" spacing={4}>
      {remarks.map((remark) => (
        <List.Item key={remark}>{remark}</List.Item>
      ))}
    </List>
  );
}

function Imported({ job }: { job: Job }) {
  const report = job.result as ImportReport;
  const remarks = [
    ...(report.formats.length > 0 ? [`Labels read as: ${report.formats.join(", ")}.`] : []),
    ...(report.classes_added.length > 0 ? [`New classes: ${report.classes_added.join(", ")}.`] : []),
    ...(report.labels_present > 0
      ? [`${plural(report.labels_present, "image")} had these labels already.`]
      : []),
    ...report.notes,
  ];
  return (
    <>
      <Figures
        figures={[
          ["Images added", report.images_added],
          ["Already here", report.images_present],
          ["Images labelled", report.images_labelled],
          ["Left out", report.left_out_count],
        ]}
      />
      {remarks.length > 0 && <Remarks remarks={remarks} />}
      {report.left_out_count > 0 && (
        <Stack gap={4}>
          <Title order={3}>What was left out, and why</Title>
          <DataTable
            label="Files left out"
            rows={report.left_out}
            rowKey={(_, index) => index}
            maxHeight={260}
            columns={[
              { title: "File", cell: ({ file }) => file },
              { title: "Why", cell: ({ reason }) => reason },
            ]}
          />
          {report.left_out_count > report.left_out.length && (
            <Button
              component="a"
              variant="default"
              href={`/api/projects/${job.project_id}/imports/${String(job.params.id)}/report`}
              download="import-report.json"
              onClick={downloadOrExplain}
            >
              Download the list of all {plural(report.left_out_count, "file")}
            </Button>
          )}
        </Stack>
      )}
    </>
  );
}

function Exported({ report }: { report: ExportReport }) {
  return (
    <>
      <Figures
        figures={[
          ["Images", report.images],
          ["Objects", report.objects],
          ["Size", fileSize(report.bytes)],
        ]}
      />
      {report.unlabelled > 0 && (
        <Text size="sm">Left out for having no labels: {plural(report.unlabelled, "image")}.</Text>
      )}
      {report.changes.length > 0 && (
        <Alert color="yellow" title="What this format could not hold">
          <Remarks remarks={report.changes} />
        </Alert>
      )}
    </>
  );
}

/** Follows an import or export from the queue to its report. */
export function TransferOutcome({ started, onClose }: { started: Job; onClose: () => void }) {
  const job = useJob(started);
  useRefreshAfterJobs([job]);
  const succeeded = job.state === "succeeded";
  const downloadable = succeeded && job.kind === "export";
  return (
    <Stack>
      {!succeeded && <UnfinishedJob job={job} />}
      {succeeded && job.kind === "import" && <Imported job={job} />}
      {downloadable && <Exported report={job.result as ExportReport} />}
      <Group justify="flex-end" gap="xs">
        <Button variant={succeeded && !downloadable ? "filled" : "default"} onClick={onClose} autoFocus>
          {isActive(job) ? "Hide" : "Done"}
        </Button>
        {downloadable && (
          <Button
            component="a"
            href={`/api/projects/${job.project_id}/exports/${job.id}`}
            download
            onClick={downloadOrExplain}
            leftSection={<Download size={16} />}
          >
            Download
          </Button>
        )}
      </Group>
    </Stack>
  );
}
