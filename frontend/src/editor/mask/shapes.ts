import { type Box, clamp, type Position, type Size } from "../geometry";
import { type Mask, MaskBuilder } from "./mask";

// A pixel belongs to a shape when its centre does.

/** An odd brush is centred on the pixel under the pointer and an even one on the nearest corner, so both are round. */
export function brushCentre({ x, y }: Position, diameter: number): Position {
  const snap = (value: number) => (diameter % 2 === 1 ? Math.floor(value) + 0.5 : Math.round(value));
  return { x: snap(x), y: snap(y) };
}

/** The pixels that a round brush covers as it moves in a straight line. */
export function stroke(from: Position, to: Position, diameter: number, image: Size): Mask {
  const a = brushCentre(from, diameter);
  const b = brushCentre(to, diameter);
  const radius = diameter / 2;
  const length = Math.hypot(b.x - a.x, b.y - a.y);
  const sides = (length === 0 ? [] : [radius / length, -radius / length]).map((reach) => {
    const shift = ({ x, y }: Position) => ({ x: x + (a.y - b.y) * reach, y: y + (b.x - a.x) * reach });
    return [shift(a), shift(b)];
  });

  const mask = new MaskBuilder();
  const [left, right] = columnsBetween(Math.min(a.x, b.x) - radius, Math.max(a.x, b.x) + radius, image);
  for (let x = left; x < right; x++) {
    // The shape is convex, so a column meets it between its highest and lowest crossings.
    const crossings = sides.flatMap(([start, end]) => crossing(start, end, x + 0.5) ?? []);
    for (const centre of [a, b]) {
      const half = Math.sqrt(radius ** 2 - (x + 0.5 - centre.x) ** 2);
      if (half >= 0) crossings.push(centre.y - half, centre.y + half);
    }
    addBetween(mask, x, Math.min(...crossings), Math.max(...crossings), image);
  }
  return mask.build();
}

export function rectangle([x0, y0, x1, y1]: Box): Mask {
  const mask = new MaskBuilder();
  for (let x = x0; x < x1; x++) mask.add(x, y0, y1);
  return mask.build();
}

/** The inside of a polygon, by the even-odd rule. */
export function polygon(corners: readonly Position[], image: Size): Mask {
  const columns = new Map<number, number[]>();
  corners.forEach((start, i) => {
    const end = corners[(i + 1) % corners.length];
    const [left, right] = columnsBetween(Math.min(start.x, end.x), Math.max(start.x, end.x), image);
    for (let x = left; x < right; x++) {
      const y = crossing(start, end, x + 0.5);
      if (y !== null) columns.set(x, [...(columns.get(x) ?? []), y]);
    }
  });
  const mask = new MaskBuilder();
  for (const [x, crossings] of [...columns].sort(([a], [b]) => a - b)) {
    crossings.sort((a, b) => a - b);
    for (let i = 0; i < crossings.length; i += 2) addBetween(mask, x, crossings[i], crossings[i + 1], image);
  }
  return mask.build();
}

function columnsBetween(left: number, right: number, image: Size): [number, number] {
  return [Math.max(Math.floor(left), 0), Math.min(Math.ceil(right), image.width)];
}

/** The height at which a segment crosses the vertical line at `x`. A shared corner counts once. */
function crossing(start: Position, end: Position, x: number): number | null {
  if (start.x <= x === end.x <= x) return null;
  return start.y + ((x - start.x) * (end.y - start.y)) / (end.x - start.x);
}

function addBetween(mask: MaskBuilder, x: number, top: number, bottom: number, image: Size): void {
  const row = (y: number) => clamp(Math.ceil(y - 0.5), 0, image.height);
  mask.add(x, row(top), row(bottom));
}
