import { Anchor, Button, Group, Stack, Text, TextInput, Timeline, VisuallyHidden } from "@mantine/core";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useAction } from "../api/useAction";
import { createClass } from "../classes/actions";
import { Form } from "../components/Form";
import { plural } from "../components/format";
import { Section } from "../components/Page";
import { useFields } from "../components/useFields";
import { DropZone } from "../exchange/DropZone";
import { useOpenImport } from "../exchange/Importer";
import { LearnNow } from "../training/LearnNow";
import { useLearning } from "../training/queries";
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

function FirstMasks({ advice }: { advice: Schemas["Advice"][] }) {
  const { id, counts } = useOpenProject();
  const learning = useLearning(id).data;
  const unlearnt = advice.find(({ code }) => code === "learn");
  return (
    <Group>
      {unlearnt && <LearnNow />}
      <Button component={Link} to="label" variant={unlearnt ? "default" : "filled"}>
        {counts.masked === 0 ? "Start labelling" : "Go on labelling"}
      </Button>
      <Text size="sm" c="dimmed" role="status">
        {unlearnt?.text ?? learning?.message}
        {learning && (learning.state === "off" || learning.state === "failed") && (
          <>
            {". "}
            <Anchor component={Link} to="training" underline="always" inherit>
              Go to Training
            </Anchor>
          </>
        )}
      </Text>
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
export function FirstSteps({ classes, advice }: { classes: LabelClass[]; advice: Schemas["Advice"][] }) {
  const { counts } = useOpenProject();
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
      title: "Label a few images",
      done: false,
      help: "Draw a box round an object, and a mask appears. Correct it if need be, and press A when all are marked. Fewmask learns as you go, and soon offers masks before you draw.",
      action: <FirstMasks advice={advice} />,
    },
  ];
  const current = steps.findIndex(({ done }) => !done);

  return (
    <Section title="Three steps to your first model">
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
              <Text size="sm" c="dimmed" lineClamp={done ? 3 : undefined}>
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
