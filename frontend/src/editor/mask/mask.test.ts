import { describe, expect, it } from "vitest";

import { distance, type Position } from "../geometry";
import { forSeeds, grid, gridOf, randomMask, randomSize } from "../testing";
import { area, EMPTY_MASK, MaskBuilder, subtract, union } from "./mask";
import { decode, encode } from "./rle";
import { brushCentre, polygon, stroke } from "./shapes";

describe("run-lengths", () => {
  it("come back as the same mask", () => {
    forSeeds(300, (random) => {
      const size = randomSize(random);
      const mask = randomMask(random, size);
      expect(decode(encode(mask, size))).toEqual(mask);
    });
  });

  it("are those that pycocotools writes", () => {
    const size = { width: 300, height: 200 };
    const ring = new MaskBuilder();
    for (let x = 10; x < 14; x++) {
      ring.add(x, 20, x === 11 ? 30 : 190);
      ring.add(x, 150, 190);
    }
    expect(encode(ring.build(), size)).toEqual({ size: [200, 300], counts: "To1Z5n0PKj2n0VMR400ljg1" });
    expect(encode(EMPTY_MASK, size).counts).toBe("Pcj1");
    expect(area(decode({ size: [200, 300], counts: "0Pcj1" }))).toBe(60_000);
  });

  it("hold the last pixel of 150 megapixels", () => {
    const size = { width: 15_000, height: 10_000 };
    const corner = stroke({ x: 14_999.5, y: 9_999.5 }, { x: 14_999.5, y: 9_999.5 }, 1, size);
    expect(decode(encode(corner, size)).box).toEqual([14_999, 9_999, 15_000, 10_000]);
  });
});

describe("union and subtract", () => {
  it("agree with the pixels", () => {
    forSeeds(200, (random) => {
      const size = { width: 24, height: 24 };
      const [a, b] = [randomMask(random, randomSize(random)), randomMask(random, randomSize(random))];
      const [inA, inB] = [gridOf(a, size), gridOf(b, size)];
      expect(gridOf(union(a, b), size)).toEqual(inA.map((set, i) => set || inB[i]));
      expect(gridOf(subtract(a, b), size)).toEqual(inA.map((set, i) => set && !inB[i]));
    });
  });
});

function distanceToSegment(point: Position, a: Position, b: Position): number {
  const along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / distance(a, b) ** 2 || 0;
  const t = Math.min(Math.max(along, 0), 1);
  return distance(point, { x: a.x + t * (b.x - a.x), y: a.y + t * (b.y - a.y) });
}

describe("shapes", () => {
  const size = { width: 30, height: 20 };

  it("a brush of size 1 paints the one pixel under it", () => {
    forSeeds(100, (random) => {
      const at = { x: random(30), y: random(20) };
      const [x, y] = [Math.floor(at.x), Math.floor(at.y)];
      expect(stroke(at, at, 1, size).box).toEqual([x, y, x + 1, y + 1]);
    });
  });

  it("a stroke covers the pixels within its radius, and none outside the image", () => {
    forSeeds(300, (random) => {
      const [from, to] = [0, 1].map(() => ({ x: random(40) - 5, y: random(30) - 5 }));
      const diameter = 1 + Math.floor(random(12));
      const mask = stroke(from, to, diameter, size);
      const [a, b] = [brushCentre(from, diameter), brushCentre(to, diameter)];
      const gap = (x: number, y: number) =>
        distanceToSegment({ x: x + 0.5, y: y + 0.5 }, a, b) - diameter / 2;
      const painted = gridOf(mask, size);
      const wrong = grid(size, (x, y) => Math.abs(gap(x, y)) > 1e-9 && gap(x, y) < 0 !== painted[x * 20 + y]);
      expect(wrong).not.toContain(true);
      expect(area(mask)).toBe(painted.filter(Boolean).length);
    });
  });

  it("a polygon covers the pixels whose centres a ray finds inside", () => {
    forSeeds(200, (random) => {
      const corners = Array.from({ length: 3 + random(6) }, () => ({ x: random(40) - 5, y: random(30) - 5 }));
      const isInside = (x: number, y: number) =>
        corners.filter((a, i) => {
          const b = corners.at(i - 1)!;
          return a.y > y !== b.y > y && x < a.x + ((y - a.y) * (b.x - a.x)) / (b.y - a.y);
        }).length %
          2 ===
        1;
      expect(gridOf(polygon(corners, size), size)).toEqual(grid(size, (x, y) => isInside(x + 0.5, y + 0.5)));
    });
  });
});
