import { Anchor, Group, Stack, Text, ThemeIcon } from "@mantine/core";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { Section } from "../components/Page";
import { useCan, useProjectId } from "../projects/queries";
import { LearnNow } from "./LearnNow";

type Advice = Schemas["Advice"];

const WHERE: Partial<Record<Advice["code"], [label: string, path: string]>> = {
  "add-images": ["Add images", "transfers"],
  "confirm-masks": ["Start labelling", "label"],
  train: ["Start a training run", "training?tab=models"],
  prelabel: ["Go to pre-labelling", "training?tab=models"],
  "held-back": ["See its scores", "training?tab=models"],
  unchecked: ["Go on labelling", "label"],
  "more-masks": ["Go on labelling", "label"],
  "weak-labels": ["Start a quick pass", "label?mode=quick"],
  "second-look": ["See them", "images?show=second-look"],
};

function destination({ code, image_ids = [] }: Advice): [label: string, path: string] | undefined {
  return WHERE[code] ?? (image_ids.length > 0 ? ["Open the first", `label/${image_ids[0]}`] : undefined);
}

export function NextSteps({ advice }: { advice: Advice[] }) {
  const projectId = useProjectId();
  const isAdmin = useCan("admin");
  // Those have a notice of their own.
  const steps = advice.filter(({ code }) => code !== "odd-labels");
  if (steps.length === 0) return null;
  return (
    <Section title="What next">
      <Stack component="ol" gap="sm" m={0} p={0}>
        {steps.map((item, index) => {
          const [label, path] = destination(item) ?? [];
          const to = `/projects/${projectId}/${path}`;
          return (
            <Group component="li" key={index} wrap="nowrap" align="flex-start" gap="sm">
              <ThemeIcon variant="light" size={22} radius="xl" fz="xs" fw={700} aria-hidden>
                {index + 1}
              </ThemeIcon>
              <Text size="sm">
                {item.text} {item.code === "learn" && isAdmin && <LearnNow size="compact-xs" />}
                {path && (
                  <Anchor component={Link} to={to} underline="always" inherit>
                    {label}
                  </Anchor>
                )}
              </Text>
            </Group>
          );
        })}
      </Stack>
    </Section>
  );
}
