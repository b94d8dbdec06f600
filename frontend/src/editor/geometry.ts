/** Positions are in pixels of the upright image, origin top left, unless a name says otherwise. */
export interface Position {
  readonly x: number;
  readonly y: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** `[x0, y0, x1, y1]`, right and bottom exclusive. */
export type Box = readonly [number, number, number, number];

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function distance(a: Position, b: Position): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function boxContains([x0, y0, x1, y1]: Box, { x, y }: Position): boolean {
  return x >= x0 && x < x1 && y >= y0 && y < y1;
}

export function boxesMeet(a: Box, b: Box): boolean {
  return a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
}

export function boxArea([x0, y0, x1, y1]: Box): number {
  return (x1 - x0) * (y1 - y0);
}

export function wholeImage({ width, height }: Size): Box {
  return [0, 0, width, height];
}

/** The box between two corners, on whole pixels and inside the image; null if that leaves no area. */
export function boxBetween(a: Position, b: Position, image: Size): Box | null {
  const column = (x: number) => clamp(Math.round(x), 0, image.width);
  const row = (y: number) => clamp(Math.round(y), 0, image.height);
  const box: Box = [
    column(Math.min(a.x, b.x)),
    row(Math.min(a.y, b.y)),
    column(Math.max(a.x, b.x)),
    row(Math.max(a.y, b.y)),
  ];
  return boxArea(box) > 0 ? box : null;
}

/** Moves a box by whole pixels, stopping at the image's edges so that it keeps its size. */
export function moveBox([x0, y0, x1, y1]: Box, by: Position, image: Size): Box {
  const dx = clamp(Math.round(by.x), -x0, image.width - x1);
  const dy = clamp(Math.round(by.y), -y0, image.height - y1);
  return [x0 + dx, y0 + dy, x1 + dx, y1 + dy];
}

/** A corner or the middle of a side, as a fraction of the box's width and height. */
export type Handle = Position;

export const HANDLES: readonly Handle[] = [0, 1, 0.5]
  .flatMap((x) => [0, 1, 0.5].map((y) => ({ x, y })))
  .filter(({ x, y }) => x !== 0.5 || y !== 0.5);

export function handlePosition([x0, y0, x1, y1]: Box, handle: Handle): Position {
  return { x: x0 + (x1 - x0) * handle.x, y: y0 + (y1 - y0) * handle.y };
}

export function resizeBox([x0, y0, x1, y1]: Box, handle: Handle, to: Position, image: Size): Box | null {
  return boxBetween(
    { x: handle.x === 0 ? to.x : x0, y: handle.y === 0 ? to.y : y0 },
    { x: handle.x === 1 ? to.x : x1, y: handle.y === 1 ? to.y : y1 },
    image,
  );
}
