import { Button, Group, Stack, Text, TextInput, Timeline, VisuallyHidden } from "@mantine/core";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";

import { useAction } from "../api/useAction";
import { createClass } from "../classes/actions";
import { Form } from "../components/Form";
import { plural } from "../components/format";
import { Section } from "../components/Page";
import { useFields } from "../components/useFields";
import { DropZone } from "../exchange/DropZone";
import { useOpenImport } from "../exchange/Importer";
import { JobProgress } from "../jobs/JobProgress";
import { isActive, useJobs } from "../jobs/queries";
import { useTrain } from "../training/actions";
import { FIRST_MASKS, isReadyToTrain } from "../training/readiness";
import { type LabelClass, useOpenProject, useProjectId } from "./queries";

function FirstClass() {
  const projectId = useProjectId();
  const { values: body, field } = useFields({ name: "" });
  const add = useAction(() => createClass(projectId, body), { inline: true });
  return (
    <Form action={add} submitLabel="Add class" onSubmit={add.mutate}>
      <TextInput
        label="Class name"
        placeholder="For example: crack"
        maw="20rem"
        required
        withAsterisk={false}
        {...field("name")}
      />
    </Form>
  );
}

function FirstTraining() {
  const train = useTrain();
  const navigate = useNavigate();
  const running = useJobs(useProjectId()).data?.find((job) => job.kind === "train" && isActive(job));
  if (running) return <JobProgress job={running} canCancel />;
  return (
    <Group>
      <Button
        loading={train.isPending}
        onClick={() => train.mutate({}, { onSuccess: () => void navigate("training") })}
      >
        Train the first model
      </Button>
    </Group>
  );
}

interface Step {
  title: string;
  /** What has been done, once the step is behind. */
  done: string | false;
  help: string;
  action: ReactNode;
}

/** Leads an admin from an empty project to its first model. */
export function FirstSteps({ classes }: { classes: LabelClass[] }) {
  const project = useOpenProject();
  const { counts } = project;
  const openImport = useOpenImport();
  const steps: Step[] = [
    {
      title: "Add images",
      done: counts.images > 0 && plural(counts.images, "image"),
      help: "A dozen is enough to start. You can add more at any time.",
      action: <DropZone onChoose={openImport} />,
    },
    {
      title: "Name what you will mark",
      done: classes.length > 0 && classes.map(({ name }) => name).join(", "),
      help: "Each kind of thing is a class. You can add more later.",
      action: <FirstClass />,
    },
    {
      title: `Confirm masks on ${FIRST_MASKS} images`,
      done: isReadyToTrain(project) && plural(counts.masks, "confirmed mask"),
      help: "Draw a box round an object, and a mask appears. Correct it if need be, then press Enter.",
      action: (
        <Group>
          <Button component={Link} to="label">
            {counts.masked === 0 ? "Start labelling" : "Go on labelling"}
          </Button>
          <Text size="sm" c="dimmed">
            {counts.masked} of {FIRST_MASKS} so far
          </Text>
        </Group>
      ),
    },
    {
      title: "Train your own model",
      done: false,
      help: "It learns from those masks, so that your next box or click brings a better one.",
      action: <FirstTraining />,
    },
  ];
  const current = steps.findIndex(({ done }) => !done);

  return (
    <Section title="Four steps to your first model">
      <Timeline active={current} bulletSize={26} lineWidth={2}>
        {steps.map(({ title, done, help, action }, index) => (
          <Timeline.Item
            key={title}
            title={title}
            bullet={
              done ? (
                <Check size={15} />
              ) : (
                <Text size="xs" fw={700}>
                  {index + 1}
                </Text>
              )
            }
          >
            <Stack gap="sm">
              <Text size="sm" c="dimmed" lineClamp={3}>
                {done && <VisuallyHidden>Done: </VisuallyHidden>}
                {done || help}
              </Text>
              {index === current && action}
            </Stack>
          </Timeline.Item>
        ))}
      </Timeline>
    </Section>
  );
}
