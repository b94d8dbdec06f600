import { expect, test } from "vitest";

import { allOf, NOTHING, type Selection, toggled, versionsOf } from "./selection";

const SHOWN = [9, 4, 7, 1, 3].map((id) => ({
  image: { id, overlay_version: 1 },
  sequence: id === 7 ? { id: 4, version: 30 } : null,
}));

const versions = ({ seen }: Selection) => versionsOf(seen);

test("Shift takes the range in the order shown, in either direction, and a sequence as a whole", () => {
  const first = toggled(NOTHING, SHOWN, "images/1", false);
  expect(versions(toggled(first, SHOWN, "images/4", true))).toEqual({
    images: { 4: 1, 1: 1 },
    sequences: { 4: 30 },
  });
  expect(versions(toggled(first, SHOWN, "images/3", true)).images).toEqual({ 1: 1, 3: 1 });
  expect(toggled(first, SHOWN, "images/1", false).seen.size).toBe(0);
});

test("taking one out of all keeps the rest, each as it was shown, and those not yet loaded", () => {
  const all = allOf({ images: { 4: 2, 9: 1, 20: 5 }, sequences: { 4: 31 } }, SHOWN);
  expect(versions(toggled(all, SHOWN, "images/9", false))).toEqual({
    images: { 4: 1, 20: 5 },
    sequences: { 4: 30 },
  });
});
