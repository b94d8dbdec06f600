import { Button, Group, Progress, Stack, Text } from "@mantine/core";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../components/ErrorNotice";
import { duration } from "../components/format";
import { NoWorkerNotice } from "./NoWorkerNotice";
import { type Job, JOB_NAMES } from "./queries";

interface BarProps {
  label: string;
  fraction: number;
  message: string;
  secondsLeft?: number | null;
  onCancel?: () => void;
}

export function ProgressBar({ label, fraction, message, secondsLeft, onCancel }: BarProps) {
  const percent = Math.floor(100 * fraction);
  return (
    <Group wrap="nowrap" align="flex-end">
      <Stack gap={6} flex={1} miw={0}>
        <Group justify="space-between" gap="xs" wrap="nowrap" align="flex-end">
          <Text size="sm" miw={0} style={{ overflowWrap: "anywhere" }}>
            {message}
          </Text>
          <Text size="sm" c="dimmed" style={{ whiteSpace: "nowrap", fontVariantNumeric: "tabular-nums" }}>
            {percent}%{secondsLeft != null && ` · about ${duration(secondsLeft)} left`}
          </Text>
        </Group>
        <Progress value={percent} aria-label={label} transitionDuration={500} />
      </Stack>
      {onCancel && (
        <Button variant="default" size="xs" onClick={onCancel}>
          Cancel
        </Button>
      )}
    </Group>
  );
}

export function JobProgress({ job, canCancel }: { job: Job; canCancel: boolean }) {
  const cancel = useAction(() =>
    unwrap(api.POST("/api/jobs/{job_id}/cancel", { params: { path: { job_id: job.id } } })),
  );
  const stopping = job.cancel_requested || cancel.isPending;
  return (
    <ProgressBar
      label={`${JOB_NAMES[job.kind]} progress`}
      fraction={job.fraction}
      message={stopping ? "Stopping…" : job.message || "Waiting for a worker"}
      secondsLeft={job.seconds_left}
      onCancel={canCancel && !stopping ? cancel.mutate : undefined}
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
