import { Button } from "@mantine/core";
import { Download } from "lucide-react";
import { useState } from "react";

import { DataTable } from "../components/DataTable";
import { Dialog } from "../components/Dialog";
import { plural } from "../components/format";
import { Loaded } from "../components/Loaded";
import { Message } from "../components/Message";
import { Page, Section } from "../components/Page";
import { When } from "../components/When";
import { JobStateBadge } from "../jobs/JobStateBadge";
import { type Job, JOB_NAMES, useJobs } from "../jobs/queries";
import { useProjectId } from "../projects/queries";
import { DropZone } from "./DropZone";
import { ExportDialog, FORMATS } from "./ExportDialog";
import { useOpenImport } from "./Importer";
import type { ImportReport } from "./ImportOutcome";
import { type ExportReport, TransferOutcome } from "./TransferOutcome";

function summary(job: Job): string {
  const hasStored = job.kind === "import" && job.state === "cancelled" && job.result;
  if (job.state !== "succeeded" && !hasStored) return job.error ?? job.message;
  if (job.kind === "export") {
    const { format, images } = job.result as ExportReport;
    return `${plural(images, "image")} as ${FORMATS[format].label}`;
  }
  const { images_added, images_labelled, left_out_count, undone } = job.result as ImportReport;
  if (undone) return "Undone";
  return `${plural(images_added, "image")} added, ${images_labelled} labelled, ${left_out_count} left out`;
}

export default function TransfersPage() {
  const projectId = useProjectId();
  const openImport = useOpenImport();
  const [exporting, setExporting] = useState(false);
  const [opened, open] = useState<Job | null>(null);

  function history(jobs: Job[]) {
    const transfers = jobs.filter(({ kind }) => kind === "import" || kind === "export");
    if (transfers.length === 0) return null;
    return (
      <Section title="Recent">
        <DataTable
          label="Recent imports and exports"
          rows={transfers}
          rowKey={({ id }) => id}
          columns={[
            { title: "Job", cell: ({ kind }) => JOB_NAMES[kind] },
            { title: "Started", cell: (job) => <When time={job.created_at} /> },
            { title: "State", cell: (job) => <JobStateBadge job={job} /> },
            { title: "Result", cell: (job) => <Message>{summary(job)}</Message> },
            {
              title: "Details",
              kind: "actions",
              cell: (job) => (
                <Button variant="subtle" size="compact-sm" onClick={() => open(job)}>
                  Details
                </Button>
              ),
            },
          ]}
        />
      </Section>
    );
  }

  return (
    <Page
      title="Import and export"
      description="Importing again adds no duplicates, and never replaces a person's work."
      actions={
        <Button leftSection={<Download size={16} />} onClick={() => setExporting(true)}>
          Export labels
        </Button>
      }
    >
      <Section title="Add images and labels">
        <DropZone onChoose={openImport} />
      </Section>
      <Loaded query={useJobs(projectId)}>{history}</Loaded>
      {exporting && <ExportDialog projectId={projectId} onClose={() => setExporting(false)} />}
      {opened && (
        <Dialog title={JOB_NAMES[opened.kind]} size="lg" onClose={() => open(null)}>
          <TransferOutcome started={opened} onClose={() => open(null)} />
        </Dialog>
      )}
    </Page>
  );
}
