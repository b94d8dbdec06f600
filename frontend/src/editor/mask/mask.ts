import { type Box, boxesMeet, type Position } from "../geometry";

/**
 * A binary mask, cropped to its box and held as the vertical spans of each column.
 *
 * Memory and time follow the object's outline, not its area or the image's, and the order is that of COCO
 * run-lengths. Masks are immutable. Labels never pass through a canvas, which would anti-alias them.
 */
export interface Mask {
  readonly box: Box;
  /** Column `box[0] + i` owns `edges[starts[i]]` up to `edges[starts[i + 1]]`. */
  readonly starts: Int32Array;
  /** Pairs of top and (exclusive) bottom, ascending; spans of one column never touch. */
  readonly edges: Int32Array;
}

export const EMPTY_MASK: Mask = { box: [0, 0, 0, 0], starts: new Int32Array(1), edges: new Int32Array(0) };

/** Collects spans in order of column, then of top. Spans that touch or overlap are joined. */
export class MaskBuilder {
  private readonly starts: number[] = [];
  private readonly edges: number[] = [];
  private left = 0;
  private top = Infinity;
  private bottom = -Infinity;

  add(x: number, top: number, bottom: number): void {
    if (bottom <= top) return;
    const { starts, edges } = this;
    if (starts.length === 0) this.left = x;
    const last = edges.length - 1;
    if (x < this.left + starts.length && top <= edges[last]) {
      edges[last] = Math.max(edges[last], bottom);
    } else {
      while (this.left + starts.length <= x) starts.push(edges.length);
      edges.push(top, bottom);
    }
    if (top < this.top) this.top = top;
    if (bottom > this.bottom) this.bottom = bottom;
  }

  build(): Mask {
    const columns = this.starts.length;
    if (columns === 0) return EMPTY_MASK;
    const starts = new Int32Array(columns + 1);
    starts.set(this.starts);
    starts[columns] = this.edges.length;
    return {
      box: [this.left, this.top, this.left + columns, this.bottom],
      starts,
      edges: new Int32Array(this.edges),
    };
  }
}

/** Where column `x` begins in `edges`. It ends where column `x + 1` begins, so one outside the box is empty. */
export function columnStart({ box, starts }: Mask, x: number): number {
  return starts[x <= box[0] ? 0 : Math.min(x, box[2]) - box[0]];
}

export function forEachSpan(mask: Mask, visit: (x: number, top: number, bottom: number) => void): void {
  const { box, starts, edges } = mask;
  for (let column = 0; column < starts.length - 1; column++) {
    for (let i = starts[column]; i < starts[column + 1]; i += 2)
      visit(box[0] + column, edges[i], edges[i + 1]);
  }
}

export function isEmpty(mask: Mask): boolean {
  return mask.edges.length === 0;
}

export function area({ edges }: Mask): number {
  let total = 0;
  for (let i = 0; i < edges.length; i += 2) total += edges[i + 1] - edges[i];
  return total;
}

export function contains(mask: Mask, { x, y }: Position): boolean {
  const column = Math.floor(x);
  for (let i = columnStart(mask, column); i < columnStart(mask, column + 1); i += 2) {
    if (y >= mask.edges[i] && y < mask.edges[i + 1]) return true;
  }
  return false;
}

/** Looks only at the columns from `left` up to `right`. */
function combine(
  a: Mask,
  b: Mask,
  left: number,
  right: number,
  keep: (inA: boolean, inB: boolean) => boolean,
): Mask {
  const result = new MaskBuilder();
  for (let x = left; x < right; x++) {
    let i = columnStart(a, x);
    let j = columnStart(b, x);
    const endA = columnStart(a, x + 1);
    const endB = columnStart(b, x + 1);
    let from = 0;
    while (i < endA || j < endB) {
      const nextA = i < endA ? a.edges[i] : Infinity;
      const nextB = j < endB ? b.edges[j] : Infinity;
      const to = Math.min(nextA, nextB);
      // An odd index means that the next edge is a bottom: the sweep is inside a span.
      if (keep(i % 2 === 1, j % 2 === 1)) result.add(x, from, to);
      if (nextA === to) i++;
      if (nextB === to) j++;
      from = to;
    }
  }
  return result.build();
}

export function union(a: Mask, b: Mask): Mask {
  if (isEmpty(a) || isEmpty(b)) return isEmpty(a) ? b : a;
  return combine(a, b, Math.min(a.box[0], b.box[0]), Math.max(a.box[2], b.box[2]), (inA, inB) => inA || inB);
}

export function subtract(a: Mask, b: Mask): Mask {
  return combine(a, b, a.box[0], a.box[2], (inA, inB) => inA && !inB);
}

export function intersect(a: Mask, b: Mask): Mask {
  if (!boxesMeet(a.box, b.box)) return EMPTY_MASK;
  return combine(a, b, Math.max(a.box[0], b.box[0]), Math.min(a.box[2], b.box[2]), (inA, inB) => inA && inB);
}

/** Of any number of masks, in a time that follows their spans. */
export function unionOf(masks: readonly Mask[]): Mask {
  const filled = masks.filter((mask) => !isEmpty(mask));
  if (filled.length < 2) return filled.at(0) ?? EMPTY_MASK;
  const left = filled.reduce((least, { box }) => Math.min(least, box[0]), Infinity);
  const right = filled.reduce((most, { box }) => Math.max(most, box[2]), -Infinity);
  // A column's tops and its bottoms can be sorted apart: paired again in order, they cover the same rows.
  const ends = new Int32Array(right - left + 1);
  for (const mask of filled) forEachSpan(mask, (x) => ends[x - left + 1]++);
  for (let column = 1; column < ends.length; column++) ends[column] += ends[column - 1];
  const [tops, bottoms] = [0, 1].map(() => new Int32Array(ends[right - left]));
  for (const mask of filled) {
    forEachSpan(mask, (x, top, bottom) => {
      const place = ends[x - left]++;
      tops[place] = top;
      bottoms[place] = bottom;
    });
  }
  const result = new MaskBuilder();
  for (let x = left, i = 0; x < right; x++) {
    const end = ends[x - left];
    if (end - i > 1) for (const rows of [tops, bottoms]) rows.subarray(i, end).sort();
    for (; i < end; i++) result.add(x, tops[i], bottoms[i]);
  }
  return result.build();
}
