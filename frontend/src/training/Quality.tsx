import { SegmentedControl } from "@mantine/core";
import { useState } from "react";

import type { Schemas } from "../api/client";
import { LineChart } from "../components/LineChart";
import { Section } from "../components/Page";
import { learningCurve } from "./learningCurve";
import { ALL_SLOTS, scoreIn, type Slot, SLOTS } from "./slots";
import { WorstImages } from "./WorstImages";

export function Quality({ models, report }: { models: Schemas["Models"]; report: Schemas["Report"] }) {
  const [chosen, choose] = useState<Slot | null>(null);
  const checkedIn = (slot: Slot) =>
    models.versions.filter((version) => scoreIn(version, slot)?.basis === "held-out");
  const slots = ALL_SLOTS.filter((slot) => checkedIn(slot).length > 0);
  if (slots.length === 0) return null;

  const slot = chosen && slots.includes(chosen) ? chosen : slots[0];
  const shown = checkedIn(slot).find(({ name }) => name === models.live[slot]) ?? checkedIn(slot)[0];
  const series = learningCurve(report.learning_curve.filter((point) => point.slot === slot));
  const isLine = series.some(({ points, reference }) => !reference && points.length > 1);
  return (
    <Section
      title="Would more masks help?"
      description={
        isLine
          ? "While the line still climbs, confirming more masks pays off. Once it is flat, look at the worst images."
          : "Two training runs on different numbers of masks make a line, which shows whether more pay off."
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
        series={series}
      />
      <WorstImages name={shown.name} slot={slot} />
    </Section>
  );
}
