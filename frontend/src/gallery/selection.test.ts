import { expect, test } from "vitest";

import { allOf, NOTHING, type Selection, toggled } from "./selection";

const SHOWN = [9, 4, 7, 1, 3].map((id) => ({ id, overlay_version: 1 }));

const ids = ({ seen }: Selection) => new Set(seen.keys());

test("Shift takes the range in the order shown, in either direction", () => {
  const first = toggled(NOTHING, SHOWN, 1, false);
  expect(ids(toggled(first, SHOWN, 4, true))).toEqual(new Set([4, 7, 1]));
  expect(ids(toggled(first, SHOWN, 3, true))).toEqual(new Set([1, 3]));
  expect(ids(toggled(first, SHOWN, 1, false))).toEqual(new Set());
});

test("taking one out of all keeps the rest, each as it was shown, and those not yet loaded", () => {
  const all = allOf({ 4: 2, 7: 1, 20: 5 }, SHOWN);
  expect(Object.fromEntries(toggled(all, SHOWN, 7, false).seen)).toEqual({ 4: 1, 20: 5 });
});
