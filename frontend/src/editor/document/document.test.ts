import { expect, it } from "vitest";

import { LabelDocument } from "./document";

it("counts steps beyond those that it can undo", () => {
  const document = new LabelDocument({ complete: false, ignore: null, regions: [], objects: [] });
  for (let i = 0; i < 300; i++) document.commit({ ...document.labels });
  document.undo();
  document.undo();
  document.redo();
  expect(document.state.past.length).toBeLessThan(299);
  expect(document.state.step).toBe(299);
});
