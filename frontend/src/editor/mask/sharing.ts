/** Divides pixels among the masks that lie nearest to them. */
import {
  area,
  forEachSpan,
  intersect,
  isEmpty,
  type Mask,
  MaskBuilder,
  subtract,
  union,
  unionOf,
} from "./mask";
import { isSpeck, pieces } from "./pieces";
import { rectangle } from "./shapes";

/** In the grid, an owner is its place plus one. An image has fewer objects than this. */
const UNCLAIMED = 0xffff;

/**
 * What each owner gains when all grow into `free` at one pace. A part of it that none touches goes to none.
 * Where owners overlap, the later one grows. It takes two bytes for each pixel of `free`'s box.
 */
export function shareOut(free: Mask, owners: readonly Mask[]): Mask[] {
  // With a border of one pixel, in which the owners beside `free` are.
  const [left, top, right, bottom] = free.box.map((side, i) => side + (i < 2 ? -1 : 1));
  const height = bottom - top;
  const grid = new Uint16Array((right - left) * height);
  const at = (x: number, y: number) => (x - left) * height + y - top;
  const paint = (mask: Mask, value: number) =>
    forEachSpan(mask, (x, from, to) => {
      if (x >= left && x < right && to > top && from < bottom)
        grid.fill(value, at(x, Math.max(from, top)), at(x, Math.min(to, bottom)));
    });
  owners.forEach((owner, i) => paint(owner, i + 1));
  paint(free, UNCLAIMED);

  const sides = [-1, 1, -height, height];
  const sidesAndCorners = [...sides, -height - 1, -height + 1, height - 1, height + 1];
  let front: number[] = [];
  forEachSpan(free, (x, from, to) => {
    for (let pixel = at(x, from), end = at(x, to); pixel < end; pixel++) {
      for (let i = 0; i < sides.length; i++) {
        const beside = grid[pixel + sides[i]];
        if (beside !== 0 && beside !== UNCLAIMED) front.push(pixel + sides[i]);
      }
    }
  });
  // Taking the corners at every other step makes the front an octagon, which is close to a circle.
  for (let step = 0; front.length > 0; step++) {
    const moves = step % 2 === 0 ? sides : sidesAndCorners;
    const next: number[] = [];
    for (const pixel of front) {
      for (let i = 0; i < moves.length; i++) {
        if (grid[pixel + moves[i]] !== UNCLAIMED) continue;
        grid[pixel + moves[i]] = grid[pixel];
        next.push(pixel + moves[i]);
      }
    }
    front = next;
  }

  const gains = owners.map(() => new MaskBuilder());
  forEachSpan(free, (x, from, to) => {
    const column = at(x, 0);
    for (let start = from, y = from + 1; y <= to; y++) {
      const owner = grid[column + start];
      if (y < to && grid[column + y] === owner) continue;
      if (owner !== UNCLAIMED) gains[owner - 1].add(x, start, y);
      start = y;
    }
  });
  return gains.map((gain) => gain.build());
}

/**
 * The parts into which a line, at least two pixels wide, cuts a mask: largest first, or only the mask where it does
 * not cut through. No pixel is lost: those under the line, and loose pieces, go to the nearest part.
 */
export function cutApart(mask: Mask, line: Mask): Mask[] {
  const partsOf = (piece: Mask) => (isEmpty(intersect(piece, line)) ? [] : pieces(subtract(piece, line)));
  const parts = pieces(mask)
    .map(partsOf)
    .find(({ length }) => length > 1);
  if (!parts) return [mask];
  // A line along a ragged edge leaves crumbs.
  const secondArea = area(parts[1]);
  const cores = parts.filter((part) => !isSpeck(part, secondArea));
  const gains = shareOut(subtract(rectangle(mask.box), unionOf(cores)), cores);
  return cores.map((core, i) => union(core, intersect(gains[i], mask)));
}
