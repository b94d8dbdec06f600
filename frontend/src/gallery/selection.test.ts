import { expect, test } from "vitest";

import { NOTHING, toggled } from "./selection";

const SHOWN = [9, 4, 7, 1, 3];

test("Shift takes the range in the order shown, in either direction", () => {
  const first = toggled(NOTHING, SHOWN, 1, false);
  expect(toggled(first, SHOWN, 4, true).ids).toEqual(new Set([4, 7, 1]));
  expect(toggled(first, SHOWN, 3, true).ids).toEqual(new Set([1, 3]));
  expect(toggled(first, SHOWN, 1, false).ids).toEqual(new Set());
});

test("taking one out of everything never leaves unseen images selected", () => {
  const selection = toggled({ ...NOTHING, everything: true }, SHOWN, 7, false);
  expect(selection).toMatchObject({ everything: false, ids: new Set([9, 4, 1, 3]) });
});
