import { Checkbox, Stack, Text } from "@mantine/core";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { ErrorNotice } from "../components/ErrorNotice";
import { Form } from "../components/Form";
import { fromNow, plural } from "../components/format";
import { Message } from "../components/Message";
import { Section } from "../components/Page";
import { JobProgress } from "../jobs/JobProgress";
import { isActive, type Job } from "../jobs/queries";
import { useProjectId } from "../projects/queries";

const TASKS: Record<keyof Schemas["PrelabelRequest"], string> = {
  weak: "Turn boxes and clicks into masks",
  untouched: "Suggest masks for untouched images",
  disputes: "Find confirmed masks worth a second look",
};

function LastRun({ job }: { job: Job }) {
  if (isActive(job)) return <JobProgress job={job} canCancel />;
  if (job.state === "failed")
    return <ErrorNotice title="Pre-labelling failed" error={{ message: job.error ?? "" }} />;
  if (job.state === "cancelled") return null;
  const result = job.result as Required<Schemas["PrelabelResult"]>;
  return (
    <Text size="sm" c="dimmed" role="status">
      Finished {fromNow(job.finished_at!)}: {plural(result.weak_labels_completed, "mask")} from boxes and
      clicks, {plural(result.objects_suggested, "new object")}, {plural(result.disputed_images, "image")} for
      a second look. <Message>{result.notes.join(" ")}</Message>
    </Text>
  );
}

export function Prelabel({ lastJob }: { lastJob: Job | undefined }) {
  const params = { path: { project_id: useProjectId() } };
  const [chosen, choose] = useState(Object.keys(TASKS));
  const body = Object.fromEntries(Object.keys(TASKS).map((task) => [task, chosen.includes(task)]));
  const start = useAction(() => unwrap(api.POST("/api/projects/{project_id}/prelabel", { params, body })), {
    inline: true,
  });
  return (
    <Section
      title="Pre-label"
      description="The model suggests, a person confirms. Nobody's work is replaced."
    >
      <Form
        action={start}
        submitLabel="Pre-label"
        onSubmit={start.mutate}
        disabled={chosen.length === 0 || (lastJob && isActive(lastJob))}
      >
        <Checkbox.Group aria-label="What to do" value={chosen} onChange={choose}>
          <Stack gap="xs">
            {Object.entries(TASKS).map(([task, label]) => (
              <Checkbox key={task} value={task} label={label} />
            ))}
          </Stack>
        </Checkbox.Group>
      </Form>
      {lastJob && <LastRun job={lastJob} />}
    </Section>
  );
}
