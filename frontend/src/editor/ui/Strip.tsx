import { useElementSize } from "@mantine/hooks";
import { type KeyboardEvent, type PointerEvent, useEffect, useRef, useState } from "react";

import { count } from "../../components/format";
import { clamp } from "../geometry";
import { wheelPixels, WheelSteps } from "../input/wheel";
import type { OpenSequence } from "../sequence/openSequence";
import type { FrameState } from "../sequence/requests";
import { CONFIRMED, stripColumns, SUGGESTED } from "../sequence/stripColumns";
import classes from "./sequence.module.css";
import { useStore } from "./useStore";

/** Each state has its own height too, for those who cannot tell the colours apart. The canvas has two rows. */
const BARS = [
  { flag: CONFIRMED, colour: "#148c7e", top: 0 },
  { flag: SUGGESTED, colour: "#f59f00", top: 1 },
];
/** Frames at least this many pixels wide are drawn apart. */
const ROOM_FOR_GAPS = 6;
const ARROWS: Record<string, number> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

function paint(canvas: HTMLCanvasElement, states: readonly FrameState[], width: number): void {
  Object.assign(canvas, { width, height: 2 });
  const context = canvas.getContext("2d")!;
  const columns = stripColumns(states, width);
  for (const { flag, colour, top } of BARS) {
    context.fillStyle = colour;
    columns.forEach((flags, x) => flags & flag && context.fillRect(x, top, 1, 2));
  }
  if (width / states.length < ROOM_FOR_GAPS) return;
  context.fillStyle = "#80808080";
  for (let index = 1; index < states.length; index++)
    context.fillRect(Math.floor((index * width) / states.length), 0, 1, 2);
}

function Bars({ states }: { states: readonly FrameState[] }) {
  const { ref, width } = useElementSize();
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    if (width >= 1) paint(canvas.current!, states, Math.round(width));
  }, [states, width]);
  return (
    <div ref={ref} className={classes.bars}>
      <canvas ref={canvas} />
    </div>
  );
}

/** Every frame's state, and where the person is. A drag moves; with Shift, it selects a range. */
export function Strip({ sequence: { frames, playhead } }: { sequence: OpenSequence }) {
  const { states } = useStore(frames);
  const { index, anchor } = useStore(playhead);
  const [wheel] = useState(() => new WheelSteps());
  const pressed = useRef<{ at: number; selects: boolean } | null>(null);
  const { range } = playhead;
  const total = Math.max(states.length, 1);
  const span = (first: number, last: number) => ({
    left: `${(50 * (first + last + 1)) / total}%`,
    width: `${(100 * (last - first + 1)) / total}%`,
  });

  function indexUnder({ clientX, currentTarget }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return clamp(Math.floor(((clientX - left) / width) * total), 0, total - 1);
  }

  function press(event: PointerEvent): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    pressed.current = { at: indexUnder(event), selects: event.shiftKey };
    if (event.shiftKey) playhead.set({ anchor: anchor ?? index });
    playhead.goTo(pressed.current.at);
  }

  function drag(event: PointerEvent): void {
    const to = indexUnder(event);
    if (!pressed.current || to === playhead.state.index) return;
    if (pressed.current.selects) playhead.set({ anchor: pressed.current.at });
    playhead.goTo(to);
  }

  function pressKey({ key }: KeyboardEvent): void {
    if (key in ARROWS) playhead.step(ARROWS[key]);
  }

  return (
    <div
      className={classes.strip}
      role="slider"
      tabIndex={0}
      aria-label="Frames"
      aria-valuemin={1}
      aria-valuemax={total}
      aria-valuenow={index + 1}
      aria-valuetext={`${frames.word} ${count(index + 1)} of ${count(total)}, ${states[index] ?? "loading"}`}
      title="Drag to move. Shift and a drag selects a range."
      data-testid="strip"
      onPointerDown={press}
      onPointerMove={drag}
      onLostPointerCapture={() => (pressed.current = null)}
      onKeyDown={pressKey}
      onWheel={(event) => playhead.step(wheel.take(wheelPixels(event)))}
    >
      <Bars states={states} />
      {range && <div className={classes.range} style={span(...range)} />}
      {states.length > 0 && <div className={classes.playhead} style={span(index, index)} />}
    </div>
  );
}
