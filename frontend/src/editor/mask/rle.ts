import type { Size } from "../geometry";
import { EMPTY_MASK, forEachSpan, type Mask, MaskBuilder } from "./mask";

/** COCO compressed run-lengths: `size` is `[height, width]`, and runs go down the columns, background first. */
export interface Rle {
  readonly size: readonly number[];
  readonly counts: string;
}

// A run is written five bits to a character, lowest first, as its difference from the run two before it.
const FIRST_CHARACTER = 48;
const BASE = 32;
const SIGN = 16;

function readRuns(counts: string): number[] {
  const runs: number[] = [];
  let value = 0;
  let weight = 1;
  for (let i = 0; i < counts.length; i++) {
    const code = counts.charCodeAt(i) - FIRST_CHARACTER;
    value += (code % BASE) * weight;
    weight *= BASE;
    if (code >= BASE) continue;
    if (code >= SIGN) value -= weight;
    runs.push(runs.length > 2 ? value + runs[runs.length - 2] : value);
    value = 0;
    weight = 1;
  }
  return runs;
}

function writeRuns(runs: readonly number[]): string {
  const characters: string[] = [];
  runs.forEach((run, i) => {
    let rest = i > 2 ? run - runs[i - 2] : run;
    for (let more = true; more;) {
      const digit = rest & (BASE - 1);
      rest >>= 5;
      more = rest !== (digit >= SIGN ? -1 : 0);
      characters.push(String.fromCharCode(FIRST_CHARACTER + digit + (more ? BASE : 0)));
    }
  });
  return characters.join("");
}

export function decode({ size: [height], counts }: Rle): Mask {
  const mask = new MaskBuilder();
  let offset = 0;
  readRuns(counts).forEach((run, i) => {
    const end = offset + run;
    if (i % 2 === 1) {
      for (let x = Math.floor(offset / height); x * height < end; x++) {
        mask.add(x, Math.max(offset - x * height, 0), Math.min(end - x * height, height));
      }
    }
    offset = end;
  });
  return mask.build();
}

export function encode(mask: Mask, { width, height }: Size): Rle {
  const runs: number[] = [];
  let offset = 0;
  forEachSpan(mask, (x, top, bottom) => {
    const gap = x * height + top - offset;
    if (gap === 0 && runs.length > 0) runs[runs.length - 1] += bottom - top;
    else runs.push(gap, bottom - top);
    offset = x * height + bottom;
  });
  if (offset < width * height) runs.push(width * height - offset);
  return { size: [height, width], counts: writeRuns(runs) };
}

const decoded = new WeakMap<Rle, Mask>();

/** `decode`, remembered for as long as the run-lengths live. */
export function maskOf(rle: Rle): Mask {
  const mask = decoded.get(rle) ?? decode(rle);
  decoded.set(rle, mask);
  return mask;
}

export function maskOrEmpty(rle: Rle | null | undefined): Mask {
  return rle ? maskOf(rle) : EMPTY_MASK;
}
