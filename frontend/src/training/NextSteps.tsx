import { Anchor, Group, Stack, Text, ThemeIcon } from "@mantine/core";
import { Link, useLocation } from "react-router";

import type { Schemas } from "../api/client";
import { Section } from "../components/Page";
import { useProjectId } from "../projects/queries";

type Advice = Schemas["Advice"];

const WHERE: Partial<Record<Advice["code"], [label: string, path: string]>> = {
  "add-images": ["Add images", "transfers"],
  "confirm-masks": ["Start labelling", "label"],
  train: ["Go to training", "training"],
  prelabel: ["Go to training", "training"],
  "held-back": ["See its scores", "training"],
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
  const { pathname } = useLocation();
  if (advice.length === 0) return null;
  return (
    <Section title="What next">
      <Stack component="ol" gap="sm" m={0} p={0}>
        {advice.map((item, index) => {
          const [label, path] = destination(item) ?? [];
          const to = `/projects/${projectId}/${path}`;
          return (
            <Group component="li" key={item.text} wrap="nowrap" align="flex-start" gap="sm">
              <ThemeIcon variant="light" size={22} radius="xl" fz="xs" fw={700} aria-hidden>
                {index + 1}
              </ThemeIcon>
              <Text size="sm">
                {item.text}{" "}
                {path && to !== pathname && (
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
