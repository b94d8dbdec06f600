import { expect, it } from "vitest";

import type { Size } from "../geometry";
import { forSeeds, grid, gridOf, randomMask, randomSize } from "../testing";
import { area, contains, intersect, isEmpty, type Mask, subtract, union, unionOf } from "./mask";
import { holes, pieces, withoutSpecks } from "./pieces";
import { rectangle, stroke } from "./shapes";
import { cutApart, shareOut } from "./sharing";

/** The pixels that a flood reaches from `start`, by their sides and perhaps their corners. It may leave the image by one pixel. */
function flood(size: Size, isOpen: (x: number, y: number) => boolean, start: number[], corners: boolean) {
  const reached = new Set([String(start)]);
  for (const key of reached) {
    const [x, y] = key.split(",").map(Number);
    for (const [dx, dy] of [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => [dx, dy]))) {
      const isNear = x + dx >= -1 && y + dy >= -1 && x + dx <= size.width && y + dy <= size.height;
      if (isNear && (corners || dx * dy === 0) && isOpen(x + dx, y + dy))
        reached.add(String([x + dx, y + dy]));
    }
  }
  return (x: number, y: number) => reached.has(String([x, y]));
}

function expectPartition(parts: readonly Mask[], whole: Mask): void {
  expect(unionOf(parts)).toEqual(whole);
  expect(parts.reduce((sum, part) => sum + area(part), 0)).toBe(area(whole));
}

it("joins and intersects masks as their pixels say", () => {
  forSeeds(60, (random) => {
    const size = randomSize(random, 12);
    const masks = [0, 1, 2, 3].map(() => intersect(randomMask(random, size), randomMask(random, size)));
    const isIn = (x: number, y: number) => masks.map((mask) => contains(mask, { x, y }));
    expect(gridOf(unionOf(masks), size)).toEqual(grid(size, (x, y) => isIn(x, y).includes(true)));
    expect(unionOf(masks)).toEqual(masks.reduce(union));
    expect(gridOf(intersect(masks[0], masks[1]), size)).toEqual(
      grid(size, (x, y) => isIn(x, y)[0] && isIn(x, y)[1]),
    );
  });
});

it("finds the pieces and the holes that a flood does", () => {
  forSeeds(60, (random) => {
    const size = randomSize(random, 12);
    const mask = randomMask(random, size);
    const isIn = (x: number, y: number) => contains(mask, { x, y });
    const corners = random(1) < 0.5;
    const found = pieces(mask, corners);
    expectPartition(found, mask);
    for (const piece of found)
      expect(gridOf(piece, size)).toEqual(
        grid(size, flood(size, isIn, [piece.box[0], piece.edges[0]], corners)),
      );
    const isOutside = flood(size, (x, y) => !isIn(x, y), [-1, -1], false);
    expect(gridOf(holes(mask), size)).toEqual(grid(size, (x, y) => !isIn(x, y) && !isOutside(x, y)));
  });
});

it("removes specks, and keeps a second piece of some size", () => {
  const kept = union(rectangle([0, 0, 20, 20]), rectangle([30, 0, 36, 6]));
  expect(withoutSpecks(union(kept, rectangle([25, 25, 28, 28])))).toEqual(kept);
});

it("gives every gap to one object, which is about the nearest", () => {
  forSeeds(60, (random) => {
    const size = { width: 30, height: 24 };
    const seeds = [0, 1, 2].map((i) => ({ x: 10 * i + Math.floor(random(10)), y: Math.floor(random(24)) }));
    const owners = seeds.map(({ x, y }) => rectangle([x, y, x + 1, y + 1]));
    const free = subtract(rectangle([0, 0, size.width, size.height]), unionOf(owners));
    const gains = shareOut(free, owners);
    expectPartition(gains, free);
    const isFair = grid(size, (x, y) => {
      const away = seeds.map((seed) => Math.hypot(seed.x - x, seed.y - y));
      return gains.every((gain, i) => !contains(gain, { x, y }) || away[i] <= 1.2 * Math.min(...away) + 1);
    });
    expect(isFair).not.toContain(false);
  });
});

it("leaves a gap that no object touches", () => {
  const [near, far] = [rectangle([5, 0, 8, 5]), rectangle([10, 0, 14, 5])];
  expect(shareOut(union(near, far), [rectangle([0, 0, 5, 5])])).toEqual([near]);
});

it("cuts at any angle into two sides, loses no pixel, and does not cut half way", () => {
  forSeeds(60, (random) => {
    const size = { width: 60, height: 60 };
    const centre = { x: 28 + random(4), y: 28 + random(4) };
    const mask = union(stroke(centre, centre, 30, size), rectangle([2, 2, 4, 4]));
    const angle = random(Math.PI);
    const along = (by: number, turn = 0) => ({
      x: centre.x + by * Math.cos(angle + turn),
      y: centre.y + by * Math.sin(angle + turn),
    });
    const parts = cutApart(mask, stroke(along(-20), along(20), 2, size));
    expectPartition(parts, mask);
    const sides = [-8, 8].map((by) => parts.findIndex((part) => contains(part, along(by, Math.PI / 2))));
    expect([parts.length, sides.sort(), parts.some(isEmpty)]).toEqual([2, [0, 1], false]);
    expect(cutApart(mask, stroke(along(-20), centre, 2, size))).toEqual([mask]);
  });
});
