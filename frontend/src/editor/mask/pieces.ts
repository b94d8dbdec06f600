import { area, columnStart, type Mask, MaskBuilder, subtract, unionOf } from "./mask";
import { rectangle } from "./shapes";

/** A piece with less than this share of the largest one's area is a speck. */
const SPECK_SHARE = 0.05;

/** The connected parts of a mask, largest first. Pixels that meet at a corner are joined, unless told otherwise. */
export function pieces(mask: Mask, joinsCorners = true): Mask[] {
  const { box, edges } = mask;
  // A union-find forest of the spans.
  const parents = Int32Array.from({ length: edges.length / 2 }, (_, span) => span);
  const root = (span: number) => {
    while (parents[span] !== span) span = parents[span] = parents[parents[span]];
    return span;
  };
  const slack = joinsCorners ? 1 : 0;
  for (let x = box[0] + 1; x < box[2]; x++) {
    const [start, end] = [columnStart(mask, x), columnStart(mask, x + 1)];
    for (let left = columnStart(mask, x - 1), right = start; left < start && right < end;) {
      if (edges[left] < edges[right + 1] + slack && edges[right] < edges[left + 1] + slack)
        parents[root(right / 2)] = root(left / 2);
      if (edges[left + 1] < edges[right + 1]) left += 2;
      else right += 2;
    }
  }
  const builders = new Map<number, MaskBuilder>();
  for (let x = box[0]; x < box[2]; x++) {
    for (let i = columnStart(mask, x), end = columnStart(mask, x + 1); i < end; i += 2) {
      const builder = builders.get(root(i / 2)) ?? new MaskBuilder();
      builders.set(root(i / 2), builder);
      builder.add(x, edges[i], edges[i + 1]);
    }
  }
  return [...builders.values()]
    .map((builder) => builder.build())
    .map((piece) => ({ piece, size: area(piece) }))
    .sort((a, b) => b.size - a.size)
    .map(({ piece }) => piece);
}

export function isSpeck(piece: Mask, besideArea: number): boolean {
  return area(piece) < besideArea * SPECK_SHARE;
}

export function withoutSpecks(mask: Mask): Mask {
  const all = pieces(mask);
  const largest = all.length > 0 ? area(all[0]) : 0;
  return unionOf(all.filter((piece) => !isSpeck(piece, largest)));
}

/** The pixels that the mask encloses. */
export function holes(mask: Mask): Mask {
  const outside = pieces(subtract(rectangle(mask.box), mask), false);
  return unionOf(outside.filter(({ box }) => box.every((side, i) => side !== mask.box[i])));
}
