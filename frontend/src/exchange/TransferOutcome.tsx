import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { Download } from "lucide-react";

import type { Schemas } from "../api/client";
import { downloadOrExplain } from "../api/download";
import { Figures } from "../components/Figures";
import { fileSize, plural } from "../components/format";
import { UnfinishedJob } from "../jobs/JobProgress";
import { isActive, type Job, useJob, useRefreshAfterJobs } from "../jobs/queries";
import { ImportOutcome } from "./ImportOutcome";
import { Remarks } from "./Remarks";

export type ExportReport = Schemas["ExportReport"];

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
      {job.kind === "import" && !isActive(job) && job.result && <ImportOutcome job={job} />}
      {job.kind === "import" && job.state === "cancelled" && !job.result && (
        <Text size="sm">Nothing was stored.</Text>
      )}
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
