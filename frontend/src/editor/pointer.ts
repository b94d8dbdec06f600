import type { Position } from "./geometry";

export interface Pointer {
  readonly at: Position;
  /** Screen pixels to an image pixel, so that tolerances feel the same at any zoom. */
  readonly scale: number;
  /** The right button, Alt, a pen's eraser end, or the Remove switch. */
  readonly negative: boolean;
  /** Shift is held. */
  readonly isShifted: boolean;
}

/** In screen pixels: a shorter movement is a click. */
export const DRAG_DISTANCE = 4;
/** In screen pixels: how near a handle or corner counts as on it. */
export const REACH = 9;
/** In screen pixels: a point is drawn this large, and a click within that is on it. */
export const POINT_RADIUS = 7;
