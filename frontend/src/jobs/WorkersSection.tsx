import { Badge, Text } from "@mantine/core";

import type { Schemas } from "../api/client";
import { DataTable } from "../components/DataTable";
import { Loaded } from "../components/Loaded";
import { Section } from "../components/Page";
import { When } from "../components/When";
import { useProjects } from "../projects/queries";
import { JobStateBadge } from "./JobStateBadge";
import { JOB_NAMES, useWorkers } from "./queries";

const LANES: Record<Schemas["Worker"]["lane"], string> = {
  training: "Training and pre-labelling",
  files: "Imports and exports",
};

function Overview({ workers, lanes, queue }: Schemas["Workers"]) {
  const projects = useProjects().data;
  return (
    <>
      {workers.length > 0 && (
        <DataTable
          label="Workers"
          rows={workers}
          rowKey={({ id }) => id}
          columns={[
            workers.some(({ host }) => host) && { title: "Machine", cell: ({ host }) => host },
            { title: "Device", cell: ({ device }) => device },
            { title: "Does", cell: ({ lane }) => LANES[lane] },
            {
              title: "State",
              cell: ({ job_id }) =>
                job_id === null ? <Badge color="gray">Idle</Badge> : <Badge color="blue">Busy</Badge>,
            },
          ]}
        />
      )}
      <Text size="sm" c="dimmed">
        {workers.length === 0 && "No worker is running. "}
        {lanes
          .map(({ lane, running, queued }) => `${LANES[lane]}: ${running} running, ${queued} waiting.`)
          .join(" ")}
      </Text>
      {queue.length > 0 && (
        <DataTable
          label="Queue"
          rows={queue}
          rowKey={({ id }) => id}
          columns={[
            { title: "Job", cell: ({ kind }) => JOB_NAMES[kind] },
            { title: "Project", cell: (job) => projects?.find(({ id }) => id === job.project_id)?.name },
            { title: "Asked for", cell: (job) => <When time={job.created_at} /> },
            { title: "State", cell: (job) => <JobStateBadge job={job} /> },
          ]}
        />
      )}
    </>
  );
}

export function WorkersSection() {
  const { data, error, refetch } = useWorkers();
  // The last answer would show machines as busy that may well be off.
  const query = { data: error ? undefined : data, error, refetch };
  return (
    <Section title="Workers and queue" description="The machines that do the long work, for every project.">
      <Loaded query={query}>{(workers) => <Overview {...workers} />}</Loaded>
    </Section>
  );
}
