import { Badge } from "@mantine/core";

import type { Job } from "./queries";

const STATES: Record<Job["state"], [label: string, colour: string]> = {
  queued: ["Waiting", "gray"],
  running: ["Running", "blue"],
  succeeded: ["Done", "green"],
  failed: ["Failed", "red"],
  cancelled: ["Cancelled", "gray"],
};

export function JobStateBadge({ job }: { job: Job }) {
  const [label, colour] = job.outOfTouch ? ["Unknown", "yellow"] : STATES[job.state];
  return <Badge color={colour}>{label}</Badge>;
}
