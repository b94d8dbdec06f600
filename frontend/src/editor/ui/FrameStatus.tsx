import { Button, CloseButton, Loader, Text } from "@mantine/core";
import { memo } from "react";

import { count } from "../../components/format";
import { SEQUENCE_COMMANDS } from "../input/sequenceCommands";
import type { Halt } from "../sequence/carrier";
import type { OpenSequence } from "../sequence/openSequence";
import type { FrameState } from "../sequence/requests";
import { CommandButton } from "./CommandButton";
import classes from "./sequence.module.css";
import { useEditor, useStore } from "./useStore";

/** More would not fit, and the strip shows the rest. */
const MOST_HALTS = 12;
const REASONS = { unsure: "unsure of", gone: "lost sight of" };

function Halts({ sequence, halts }: { sequence: OpenSequence; halts: readonly Halt[] }) {
  const { classes: labelClasses } = useEditor().bench.state;
  const { frames, carrier, playhead, tracks } = sequence;
  const buttons = new Map<string, Halt>();
  // Where an object was lost matters more than that another reached the end.
  for (const halt of halts.toSorted((a, b) => Number(a.reason === "end") - Number(b.reason === "end"))) {
    const { reason, carried, direction, imageId } = halt;
    const place = `${frames.word} ${count((frames.indexOf(imageId) ?? 0) + 1)}`;
    const name = labelClasses.find(({ id }) => id === carried?.object.class_id)?.name ?? "it";
    if (reason === "end") buttons.set(`reached the ${direction === "forward" ? "end" : "start"}`, halt);
    else
      buttons.set(
        reason === "stopped" ? `stopped at ${place}` : `${REASONS[reason]} ${name} at ${place}`,
        halt,
      );
  }
  function goTo({ imageId, carried, reason }: Halt): void {
    if (carried && reason !== "end") tracks.look(carried);
    playhead.goTo(frames.indexOf(imageId) ?? playhead.state.index);
  }
  return (
    <>
      <CloseButton size="sm" aria-label="Put this report away" onClick={() => carrier.set({ halts: [] })} />
      {[...buttons].slice(0, MOST_HALTS).map(([text, halt]) => (
        <Button
          key={text}
          size="compact-xs"
          variant={halt.reason in REASONS ? "light" : "default"}
          color="orange"
          title="Go there"
          onClick={() => goTo(halt)}
        >
          {text[0].toUpperCase() + text.slice(1)}
        </Button>
      ))}
    </>
  );
}

const Legend = memo(function Legend({ states, word }: { states: readonly FrameState[]; word: string }) {
  return (
    <>
      {(["confirmed", "suggested"] as const).map((state) => (
        <Text key={state} size="xs" c="dimmed" className={classes.key} data-state={state}>
          {count(states.filter((other) => other === state).length)} {state}
        </Text>
      ))}
      <Text size="xs" c="dimmed" ml="xs" visibleFrom="sm">
        The wheel changes {word}. Ctrl+wheel zooms.
      </Text>
    </>
  );
});

function Range({ sequence, range }: { sequence: OpenSequence; range: readonly [number, number] }) {
  const { pager, bench } = useEditor();
  useStore(useStore(pager).openImage!.labeller);
  useStore(bench);
  const [first, last] = range.map((index) => count(index + 1));
  return (
    <>
      <CloseButton
        size="sm"
        aria-label="Drop the range"
        onClick={() => sequence.playhead.set({ anchor: null })}
      />
      <CommandButton command={SEQUENCE_COMMANDS.acceptRange} variant="filled">
        Accept {sequence.tracks.chosen ? "the selected object" : "all"} on {first} to {last}
      </CommandButton>
    </>
  );
}

/** The one thing that matters most now: a range, a run, where one stopped, or what the strip shows. */
export function FrameStatus({ sequence }: { sequence: OpenSequence }) {
  const { frames, playhead, carrier } = sequence;
  const { states, problem, detail } = useStore(frames);
  const { runs, isStarting, halts } = useStore(carrier);
  useStore(playhead);
  if (playhead.range) return <Range sequence={sequence} range={playhead.range} />;
  if (isStarting || runs.length > 0) {
    return (
      <>
        <Loader size={14} />
        <Text size="xs">{runs.at(-1)?.job.message || "Starting"}</Text>
      </>
    );
  }
  if (halts.length > 0) return <Halts sequence={sequence} halts={halts} />;
  if (problem) return <Text size="xs">{problem}</Text>;
  return detail && <Legend states={states} word={frames.word} />;
}
