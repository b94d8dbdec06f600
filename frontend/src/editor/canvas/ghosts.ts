import type { LabelObject } from "../document/labels";
import { maskOf } from "../mask/rle";
import { colourOfObject } from "../workbench/colours";
import type { Workbench } from "../workbench/workbench";
import type { PaintedMask } from "./maskPainter";

/** Halfway to white. */
function paled(colour: string): string {
  const pale = ((parseInt(colour.slice(1), 16) >> 1) & 0x7f7f7f) + 0x808080;
  return `#${pale.toString(16)}`;
}

/** Its track may not be stored on its own frame yet. */
export function isContinued(ghost: LabelObject, continued: LabelObject | null): boolean {
  return ghost.track ? ghost.track === continued?.track : ghost.id === continued?.id;
}

/** The neighbouring frame's objects, as pale outlines. The one that the next object will continue is bolder. */
export function ghostsToPaint(bench: Workbench, ratio: number): PaintedMask[] {
  const { ghosts, continued, masksHidden } = bench.state;
  return (masksHidden ? [] : ghosts).map((ghost) => {
    return {
      mask: maskOf(ghost.mask!),
      colour: paled(colourOfObject(bench, ghost)),
      opacity: 0,
      outline: Math.max(Math.round((isContinued(ghost, continued) ? 2 : 1) * ratio), 1),
      edge: "solid",
    };
  });
}
