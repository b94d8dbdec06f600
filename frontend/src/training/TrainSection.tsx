import { Alert, Divider, List, SimpleGrid, Stack, Text } from "@mantine/core";

import type { Schemas } from "../api/client";
import { Disclosure } from "../components/Disclosure";
import { ErrorNotice } from "../components/ErrorNotice";
import { fromNow } from "../components/format";
import { LineChart } from "../components/LineChart";
import { Loaded } from "../components/Loaded";
import { Section } from "../components/Page";
import { JobProgress } from "../jobs/JobProgress";
import { isActive, type Job } from "../jobs/queries";
import { useProjectId } from "../projects/queries";
import { useMethods } from "./queries";
import { SLOTS } from "./slots";
import { TrainForm } from "./TrainForm";

function LossCurves({ curve }: Pick<Job, "curve">) {
  const stages = [...new Set(curve.map(({ stage }) => stage))];
  return (
    <SimpleGrid cols={{ base: 1, md: Math.min(stages.length, 2) || 1 }}>
      {stages.map((name) => (
        <LineChart
          key={name}
          label={`Loss curve: ${name}`}
          xTitle="Step. Lower is better."
          height={150}
          fromZero
          series={[
            {
              name: `Loss: ${name}`,
              points: curve.flatMap(({ stage, step, loss }) =>
                stage === name ? [[step, loss] as const] : [],
              ),
            },
          ]}
        />
      ))}
    </SimpleGrid>
  );
}

function outcome({ name, live_slots, scores }: Schemas["Version"]): string {
  const uses = live_slots.map((slot) => SLOTS[slot].title.toLowerCase()).join(" and ");
  const heldBack = scores
    .filter(({ passed }) => !passed)
    .map(({ slot, reason }) => `${SLOTS[slot].short} – ${reason}`);
  return [`${name} was ${uses ? `put to use ${uses}` : "not put to use"}.`, ...heldBack].join(" ");
}

function LastRun({ job }: { job: Job }) {
  const when = fromNow(job.finished_at ?? job.created_at);
  if (job.state === "failed")
    return <ErrorNotice title={`Training failed ${when}`} error={{ message: job.error ?? "" }} />;
  if (job.state === "cancelled") return <Text size="sm">Training was cancelled {when}.</Text>;
  return (
    <Stack gap="xs">
      <Alert color="gray" role="status" title={`Training finished ${when}`}>
        <List size="sm" listStyleType="none" p={0}>
          {(job.result as Schemas["Models"]).versions.map((version) => (
            <List.Item key={version.name}>{outcome(version)}</List.Item>
          ))}
        </List>
      </Alert>
      {job.curve.length > 0 && (
        <Disclosure label="Loss curve">
          <LossCurves curve={job.curve} />
        </Disclosure>
      )}
    </Stack>
  );
}

/** `jobs` are the project's training jobs, newest first. */
export function TrainSection({ jobs, canTrain }: { jobs: Job[]; canTrain: boolean }) {
  const methods = useMethods(useProjectId());
  const active = jobs.filter(isActive).reverse();
  if (!canTrain && jobs.length === 0) return null;
  return (
    <Section
      title="Train"
      description="A longer run from the start, on every confirmed mask, box and click: for a final model, or a paper's method. People can go on labelling meanwhile."
    >
      {canTrain && (
        <Loaded query={methods}>
          {(known) => <TrainForm methods={known} disabled={active.length > 0} />}
        </Loaded>
      )}
      {canTrain && jobs.length > 0 && <Divider />}
      {active.map((job) => (
        <Stack key={job.id}>
          <JobProgress job={job} canCancel={canTrain} />
          <LossCurves curve={job.curve} />
        </Stack>
      ))}
      {active.length === 0 && jobs.length > 0 && <LastRun job={jobs[0]} />}
    </Section>
  );
}
