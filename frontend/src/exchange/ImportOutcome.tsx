import { Alert, Button, Group, Text } from "@mantine/core";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { downloadOrExplain } from "../api/download";
import { useAction } from "../api/useAction";
import { Figures } from "../components/Figures";
import { plural } from "../components/format";
import type { Job } from "../jobs/queries";
import { LeftOut, NoLabelsRead, Remarks } from "./Remarks";
import { SequenceTable } from "./SequenceTable";

export type ImportReport = Required<Schemas["ImportReport"]>;

function Undo({ job, report }: { job: Job; report: ImportReport }) {
  const [asking, setAsking] = useState(false);
  const path = { project_id: job.project_id, import_id: String(job.params.id) };
  const undo = useAction(() =>
    unwrap(api.POST("/api/projects/{project_id}/imports/{import_id}/undo", { params: { path } })),
  );
  if (undo.data || report.undone)
    return (
      <Alert title="This import was undone">
        {undo.data &&
          `${plural(undo.data.images_removed ?? 0, "image")} went to the trash, ${undo.data.labels_reverted} got back earlier labels, and ${undo.data.images_kept} stayed because of later work.`}
      </Alert>
    );
  if (!asking)
    return (
      <Group>
        <Button variant="default" size="xs" onClick={() => setAsking(true)}>
          Undo this import
        </Button>
      </Group>
    );
  return (
    <Alert color="red" title="Undo this import?">
      <Text size="sm" mb="xs">
        The images that it added go to the trash, and others get back the labels that they had. Images that
        anyone has worked on since stay as they are, with the rest of their sequences.
      </Text>
      <Group gap="xs">
        <Button variant="default" size="xs" onClick={() => setAsking(false)} autoFocus>
          Keep it
        </Button>
        <Button color="red" size="xs" loading={undo.isPending} onClick={() => undo.mutate()}>
          Undo the import
        </Button>
      </Group>
    </Alert>
  );
}

/** What an import has stored, also where it failed or was cancelled. */
export function ImportOutcome({ job }: { job: Job }) {
  const report = job.result as ImportReport;
  const hasStored = report.images_added + report.images_labelled > 0;
  const remarks = [
    ...(hasStored && job.state !== "succeeded"
      ? ["The images that it stored have their labels. Import the same files again for the rest."]
      : []),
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
      {report.no_labels_read && job.state === "succeeded" && <NoLabelsRead />}
      <SequenceTable report={report} />
      <Remarks remarks={remarks} />
      {report.left_out_count > 0 && (
        <LeftOut title="What was left out, and why" remarks={report.left_out}>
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
        </LeftOut>
      )}
      {(hasStored || report.classes_added.length > 0) && "footprint" in report && (
        <Undo job={job} report={report} />
      )}
    </>
  );
}
