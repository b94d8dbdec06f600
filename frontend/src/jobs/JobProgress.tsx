import { Text } from "@mantine/core";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../components/ErrorNotice";
import { ProgressBar } from "../components/ProgressBar";
import { NoWorkerNotice } from "./NoWorkerNotice";
import { type Job, JOB_NAMES } from "./queries";

export function JobProgress({ job, canCancel }: { job: Job; canCancel: boolean }) {
  const cancel = useAction(() =>
    unwrap(api.POST("/api/jobs/{job_id}/cancel", { params: { path: { job_id: job.id } } })),
  );
  const stopping = !job.outOfTouch && (job.cancel_requested || cancel.isPending);
  return (
    <ProgressBar
      label={`${JOB_NAMES[job.kind]} progress`}
      fraction={job.fraction}
      message={stopping ? "Stopping…" : job.message || "Waiting for a worker"}
      secondsLeft={job.seconds_left}
      onCancel={canCancel && !stopping ? () => cancel.mutate() : undefined}
    />
  );
}

/** A job in a dialog, up to the point where it succeeds. */
export function UnfinishedJob({ job }: { job: Job }) {
  if (job.state === "failed")
    return <ErrorNotice title={`${JOB_NAMES[job.kind]} failed`} error={{ message: job.error ?? "" }} />;
  if (job.state === "cancelled") return <Text size="sm">{JOB_NAMES[job.kind]} cancelled.</Text>;
  return (
    <>
      <JobProgress job={job} canCancel />
      {job.state === "queued" && <NoWorkerNotice />}
      <Text size="xs" c="dimmed">
        You can close this. The work goes on, and its result is kept under “Import and export”.
      </Text>
    </>
  );
}
