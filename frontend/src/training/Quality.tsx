import { Anchor, ColorSwatch, Group, SegmentedControl, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";

import { api, type Schemas, unwrap } from "../api/client";
import { score } from "../components/format";
import { LineChart, type Series } from "../components/LineChart";
import { Loaded } from "../components/Loaded";
import { Section } from "../components/Page";
import { useProjectId } from "../projects/queries";
import { AGREEMENT, Comparison } from "./Comparison";
import { ALL_SLOTS, scoreIn, type Slot, SLOTS } from "./slots";

function WorstImages({ name, slot }: { name: string; slot: Slot }) {
  const project_id = useProjectId();
  const params = { path: { project_id, name }, query: { slot } };
  const worst = useQuery({
    queryKey: ["worst", params],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/models/{name}/worst", { params })),
  });
  return (
    <Stack gap="xs">
      <Group justify="space-between">
        <Title order={3}>Where {name} does worst</Title>
        <Group gap="md">
          {Object.values(AGREEMENT).map(({ label, colour }) => (
            <Group key={label} gap={6}>
              <ColorSwatch color={colour} size={12} />
              <Text size="xs">{label}</Text>
            </Group>
          ))}
        </Group>
      </Group>
      <Loaded query={worst}>
        {(images) => (
          <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="sm">
            {images.map((image) => (
              <Anchor
                key={image.image_id}
                component={Link}
                to={`/projects/${project_id}/label/${image.image_id}`}
                c="inherit"
                miw={0}
              >
                <Comparison image={image} />
                <Group justify="space-between" wrap="nowrap" gap="xs" mt={4}>
                  <Text size="xs" truncate>
                    {image.name}
                  </Text>
                  <Text size="xs" fw={650}>
                    {score(image.iou)}
                  </Text>
                </Group>
              </Anchor>
            ))}
          </SimpleGrid>
        )}
      </Loaded>
    </Stack>
  );
}

function learningCurve(points: Schemas["LearningPoint"][]): Series[] {
  const byMasks = points.toSorted((a, b) => a.masks - b.masks);
  const stock = byMasks.flatMap(({ masks, stock_iou }) =>
    stock_iou === null ? [] : [[masks, 100 * stock_iou] as const],
  );
  return [
    { name: "Your models", points: byMasks.map(({ masks, iou }) => [masks, 100 * iou]) },
    ...(stock.length > 0 ? [{ name: "Stock SAM", points: stock, reference: true }] : []),
  ];
}

export function Quality({ models, report }: { models: Schemas["Models"]; report: Schemas["Report"] }) {
  const [chosen, choose] = useState<Slot | null>(null);
  const checkedIn = (slot: Slot) =>
    models.versions.filter((version) => scoreIn(version, slot)?.basis === "held-out");
  const slots = ALL_SLOTS.filter((slot) => checkedIn(slot).length > 0);
  if (slots.length === 0) return null;

  const slot = chosen && slots.includes(chosen) ? chosen : slots[0];
  const shown = checkedIn(slot).find(({ name }) => name === models.live[slot]) ?? checkedIn(slot)[0];
  const points = report.learning_curve.filter((point) => point.slot === slot);
  const isLine = new Set(points.map(({ masks }) => masks)).size > 1;
  return (
    <Section
      title="Would more masks help?"
      description={
        isLine
          ? "While the line still climbs, confirming more masks pays off. Once it is flat, look at the worst images."
          : "Confirm more masks and train again, and a line will show whether they paid off."
      }
      actions={
        slots.length > 1 && (
          <SegmentedControl
            aria-label="Kind of help"
            size="xs"
            data={slots.map((value) => ({ value, label: SLOTS[value].short }))}
            value={slot}
            onChange={(value) => choose(value as Slot)}
          />
        )
      }
    >
      <LineChart
        label="Score against the number of confirmed masks"
        xTitle="Confirmed masks"
        series={learningCurve(points)}
      />
      <WorstImages name={shown.name} slot={slot} />
    </Section>
  );
}
