import { expect, test } from "vitest";

import { type ChosenFile, clashingPaths, inBatches, joined, totalBytes } from "./chosenFiles";

function chosen(path: string, size: number): ChosenFile {
  return { path, file: { size, lastModified: 0 } as File };
}

test("batches hold every file once, in order, and stay small", () => {
  const files = Array.from({ length: 2500 }, (_, index) => chosen(`${index}.png`, (index * 7919) % 300_000));
  const batches = inBatches(files);
  expect(batches.flat()).toEqual(files);
  expect(Math.max(...batches.map(totalBytes))).toBeLessThanOrEqual(16_000_000);
  expect(batches.length).toBeLessThan(40);
});

test("a file larger than a batch travels alone", () => {
  const files = [chosen("a.png", 1), chosen("scan.tif", 200_000_000), chosen("b.png", 1)];
  expect(inBatches(files)).toEqual(files.map((file) => [file]));
});

test("a file chosen twice counts once, but another file of the same name is a clash", () => {
  const twice = joined([chosen("a.png", 5), chosen("A.png", 9)], [chosen("a.png", 5)]);
  expect(twice).toHaveLength(2);
  expect(clashingPaths(twice)).toEqual([]);
  expect(clashingPaths(joined(twice, [chosen("a.png", 6)]))).toEqual(["a.png"]);
});
