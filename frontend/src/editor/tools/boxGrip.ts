import {
  type Box,
  distance,
  type Handle,
  handlePosition,
  HANDLES,
  moveBox,
  type Position,
  resizeBox,
  type Size,
} from "../geometry";
import { type Pointer, REACH } from "../pointer";

/** A hold on a box: by one of its handles, or (null) by its body. */
export interface BoxGrip {
  readonly box: Box;
  readonly handle: Handle | null;
  readonly from: Position;
}

export function gripNearestHandle(box: Box, from: Position): BoxGrip & { readonly handle: Handle } {
  const away = (handle: Handle) => distance(handlePosition(box, handle), from);
  const handle = HANDLES.reduce((nearest, other) => (away(other) < away(nearest) ? other : nearest));
  return { box, handle, from };
}

export function gripHandle(box: Box, { at, scale }: Pointer): BoxGrip | null {
  const grip = gripNearestHandle(box, at);
  return distance(handlePosition(box, grip.handle), at) * scale <= REACH ? grip : null;
}

export function draggedBox({ box, handle, from }: BoxGrip, to: Position, image: Size): Box {
  const by = { x: to.x - from.x, y: to.y - from.y };
  if (handle === null) return moveBox(box, by, image);
  const { x, y } = handlePosition(box, handle);
  return resizeBox(box, handle, { x: x + by.x, y: y + by.y }, image) ?? box;
}

export function gripCursor({ handle }: BoxGrip): string {
  if (handle === null) return "move";
  if (handle.x === 0.5) return "ns-resize";
  if (handle.y === 0.5) return "ew-resize";
  return handle.x === handle.y ? "nwse-resize" : "nesw-resize";
}
