import { Group, RangeSlider, Slider, Text } from "@mantine/core";
import { useMemo } from "react";

import { count } from "../../components/format";
import { type GuessFilter, NO_FILTER } from "../document/filter";
import { areaOf, isGuess } from "../document/labels";
import { CROWD_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import { CommandButton } from "./CommandButton";
import classes from "./editor.module.css";
import { MANY_OBJECTS } from "./ObjectList";
import { useStore } from "./useStore";

const STEPS = 100;

/** Slides between the least and the most of these values, in `STEPS` steps. The ends leave nothing out. */
function scaleOver(values: readonly number[]) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const span = values.reduce((a, b) => Math.max(a, b), -Infinity) - least || 1;
  return {
    toStep: (value: number) => Math.round(Math.min(Math.max((value - least) / span, 0), 1) * STEPS),
    fromStep: (step: number) => least + (span * step) / STEPS,
  };
}

/** Thins out a model's guesses by score and size. It appears with many of them, or once it leaves any out. */
export function GuessFilterPanel({ openImage: { labeller, document, prompter } }: { openImage: OpenImage }) {
  const { labels, filter } = useStore(document);
  const { isSearching } = useStore(prompter);
  const { total, scores, sizes } = useMemo(() => {
    const guesses = labels.objects.filter(isGuess);
    return {
      total: guesses.length,
      scores: scaleOver(guesses.map(({ score }) => score ?? 1)),
      // By the logarithm, the specks are as easy to reach as the clumps.
      sizes: scaleOver(guesses.map((guess) => Math.log(areaOf(guess)))),
    };
  }, [labels]);
  if (total < (filter === NO_FILTER ? MANY_OBJECTS : 1)) return null;
  const shown = total - (labels.objects.length - labeller.objects.length);
  const change = (part: Partial<GuessFilter>) => document.set({ filter: { ...filter, ...part } });
  const areaAt = (step: number) => Math.round(Math.exp(sizes.fromStep(step)));
  const slider = { size: "sm", flex: 1, min: 0, max: STEPS } as const;
  return (
    <section className={classes.section} aria-label="Filter of suggestions">
      <Text size="xs">
        Suggestions: {count(shown)} of {count(total)}
      </Text>
      <Group gap={8} wrap="nowrap">
        <Text size="xs" c="dimmed" w={34}>
          Score
        </Text>
        <Slider
          {...slider}
          inverted
          thumbLabel="Least score"
          label={(step) => scores.fromStep(step).toFixed(2)}
          value={scores.toStep(filter.leastScore)}
          onChange={(step) => change({ leastScore: step === 0 ? 0 : scores.fromStep(step) })}
        />
      </Group>
      <Group gap={8} wrap="nowrap">
        <Text size="xs" c="dimmed" w={34}>
          Size
        </Text>
        <RangeSlider
          {...slider}
          minRange={1}
          thumbFromLabel="Least size"
          thumbToLabel="Greatest size"
          label={(step) => `${count(areaAt(step))} px`}
          value={[sizes.toStep(Math.log(filter.leastArea)), sizes.toStep(Math.log(filter.mostArea))]}
          onChange={([least, most]) =>
            change({
              leastArea: least === 0 ? 0 : Math.exp(sizes.fromStep(least)),
              mostArea: most === STEPS ? Infinity : Math.exp(sizes.fromStep(most)),
            })
          }
        />
      </Group>
      {labels.objects.length > total && (
        <CommandButton command={CROWD_COMMANDS.findTheRest} loading={isSearching} />
      )}
    </section>
  );
}
