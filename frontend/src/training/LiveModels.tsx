import { Group, Paper, SimpleGrid, Stack, Text } from "@mantine/core";

import type { Schemas } from "../api/client";
import { plural, score } from "../components/format";
import { ALL_SLOTS, modelName, scoreIn, type Slot, SLOTS, STOCK } from "./slots";
import { UncheckedBadge } from "./UncheckedBadge";

function explanation(name: string | null, scored: Schemas["SlotScore"] | undefined): string {
  if (name === null) return "One that finds objects by itself is made from your masks.";
  if (name === STOCK) return "A general model, which has not seen your images.";
  if (scored?.basis !== "held-out") return "It has no score yet on images of this project that it never saw.";
  const beside = scored.stock_iou === null ? "" : `, where stock SAM scores ${score(scored.stock_iou)}`;
  return `On ${plural(scored.images, "image")} that it never saw${beside}.`;
}

function LiveModel({ slot, models: { live, versions } }: { slot: Slot; models: Schemas["Models"] }) {
  const version = versions.find(({ name }) => name === live[slot]);
  const scored = scoreIn(version, slot);
  const checked = scored?.basis === "held-out";
  return (
    <Paper withBorder p="md" role="group" aria-label={SLOTS[slot].title}>
      <Stack gap={2}>
        <Text size="sm" c="dimmed">
          {SLOTS[slot].title}
        </Text>
        <Group justify="space-between" gap="xs" mih={36}>
          <Text fw={650} size="lg">
            {modelName(live[slot])}
          </Text>
          {checked && (
            <Text fw={650} fz="1.5rem" lh={1} c="var(--mantine-color-brand-text)">
              {score(scored.iou)}
            </Text>
          )}
          {version && !checked && <UncheckedBadge />}
        </Group>
        <Text size="xs" c="dimmed" mih="2lh">
          {explanation(live[slot], scored)}
        </Text>
      </Stack>
    </Paper>
  );
}

export function LiveModels({ models }: { models: Schemas["Models"] }) {
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      {ALL_SLOTS.map((slot) => (
        <LiveModel key={slot} slot={slot} models={models} />
      ))}
    </SimpleGrid>
  );
}
