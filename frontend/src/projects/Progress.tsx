import { Anchor, ColorSwatch, Group, Progress, Stack } from "@mantine/core";
import { Link } from "react-router";

import { count, plural } from "../components/format";
import { Section } from "../components/Page";
import { ALL_STATES, finishedCount, type ImageState, STATES } from "../gallery/states";
import type { Project } from "./queries";

const fill = (state: ImageState) =>
  state === "unlabelled"
    ? "var(--mantine-color-default-border)"
    : `var(--mantine-color-${STATES[state].colour}-6)`;

export function progressText(project: Project): string {
  const { images } = project.counts;
  return images === 0
    ? "No images yet"
    : `${count(finishedCount(project))} of ${plural(images, "image")} finished`;
}

/** A picture of `progressText`, which always stands beside it. */
export function StateBar({ project: { counts }, size }: { project: Project; size: string }) {
  return (
    <Progress.Root size={size} aria-hidden>
      {ALL_STATES.map((state) => (
        <Progress.Section
          key={state}
          value={(100 * counts[state]) / (counts.images || 1)}
          color={fill(state)}
          withAria={false}
        />
      ))}
    </Progress.Root>
  );
}

export function ProgressSection({ project }: { project: Project }) {
  return (
    <Section title="Progress" description={progressText(project)}>
      <Stack gap="sm">
        <StateBar project={project} size="lg" />
        <Group gap="lg" style={{ rowGap: 4 }}>
          {ALL_STATES.filter((state) => project.counts[state] > 0).map((state) => (
            <Group key={state} gap={6}>
              <ColorSwatch size={10} withShadow={false} color={fill(state)} />
              <Anchor
                component={Link}
                to={`/projects/${project.id}/images?state=${state}`}
                size="sm"
                c="inherit"
              >
                {STATES[state].label} <b>{count(project.counts[state])}</b>
              </Anchor>
            </Group>
          ))}
        </Group>
      </Stack>
    </Section>
  );
}
