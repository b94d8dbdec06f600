import { expect, test } from "vitest";

import { duration, fileSize, fromNow, plural, score } from "./format";
import { ticks } from "./ticks";

test("numbers read as people write them", () => {
  expect([plural(1, "image"), plural(100000, "image")]).toEqual(["1 image", "100,000 images"]);
  expect([score(0.9312), score(0), score(null)]).toEqual(["93.1", "0.0", "–"]);
  expect([0, 999, 1000, 156_400_000].map(fileSize)).toEqual(["0 bytes", "999 bytes", "1 kB", "156 MB"]);
  expect([-3, 59.6, 125, 7260].map(duration)).toEqual(["0 s", "1 min 0 s", "2 min 5 s", "2 h 1 min"]);
});

test("times are told from now, forwards and backwards", () => {
  const now = Date.parse("2030-05-10T12:00:00Z");
  expect(fromNow("2030-05-10T12:00:05Z", now)).toBe("just now");
  expect(fromNow("2030-05-10T13:55:00+02:00", now)).toBe("5 minutes ago");
  expect(fromNow("2030-05-17T11:59:00Z", now)).toBe("in 7 days");
});

test.each([
  [0, 1],
  [0, 0],
  [93.1, 93.1],
  [0.0004, 0.0312],
  [-2.5, 17],
  [20000, 20001],
])("an axis from %d to %d has a few distinct marks that enclose it", (low, high) => {
  const marks = ticks(low, high, 4);
  expect(marks[0]).toBeLessThanOrEqual(low);
  expect(marks.at(-1)).toBeGreaterThanOrEqual(high);
  expect(new Set(marks).size).toBe(marks.length);
  expect(marks.length).toBeGreaterThanOrEqual(2);
  expect(marks.length).toBeLessThanOrEqual(6);
});
