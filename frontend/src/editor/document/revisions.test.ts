import { expect, it } from "vitest";

import { newObject } from "./labels";
import { compareRevisions } from "./revisions";

it("names each kind of change between two revisions", () => {
  const [same, moved, renamed, masked, gone, added] = Array.from({ length: 6 }, () => newObject(1));
  const before = {
    complete: false,
    ignore: null,
    regions: [],
    objects: [same, moved, renamed, masked, gone],
  };
  const objects = [
    { ...same },
    { ...moved, box: [0, 0, 5, 5] },
    { ...renamed, class_id: 2 },
    { ...masked, state: "confirmed" },
    added,
  ] as const;
  const { changed, summary } = compareRevisions(before, { ...before, objects, complete: true });
  expect(summary).toBe("1 added, 1 confirmed, 1 edited, 1 given another class, 1 deleted, finished");
  expect([changed.size, changed.has(same.id)]).toEqual([5, false]);
});
