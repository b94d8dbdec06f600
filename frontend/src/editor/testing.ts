/** Seeded generators and plain pixel grids, against which the property tests check the editor's geometry. */
import type { Size } from "./geometry";
import { contains, type Mask, MaskBuilder } from "./mask/mask";

export type Random = (below: number) => number;

/** Runs a check once a seed. `random(n)` is a fraction in `[0, n)`. */
export function forSeeds(count: number, check: (random: Random) => void): void {
  for (let seed = 1; seed <= count; seed++) {
    let state = Math.imul(seed, 0x9e3779b9);
    const random: Random = (below) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return (state / 2 ** 32) * below;
    };
    try {
      check(random);
    } catch (error) {
      throw new Error(`Failed with seed ${seed}`, { cause: error });
    }
  }
}

export function randomSize(random: Random, most = 24): Size {
  return { width: 1 + Math.floor(random(most)), height: 1 + Math.floor(random(most)) };
}

/** Column by column, as run-lengths go. */
export function grid({ width, height }: Size, isSet: (x: number, y: number) => boolean): boolean[] {
  return Array.from({ length: width * height }, (_, i) => isSet(Math.floor(i / height), i % height));
}

export function gridOf(mask: Mask, size: Size): boolean[] {
  return grid(size, (x, y) => contains(mask, { x, y }));
}

/** From empty through speckled to full. */
export function randomMask(random: Random, size: Size): Mask {
  const density = random(1.4) - 0.2;
  const mask = new MaskBuilder();
  grid(size, (x, y) => {
    if (random(1) < density) mask.add(x, y, y + 1);
    return true;
  });
  return mask.build();
}
