import { expect, it } from "vitest";

import { boxArea, boxBetween, HANDLES, moveBox, resizeBox } from "../geometry";
import { contains, forEachSpan } from "../mask/mask";
import { forSeeds, grid, gridOf, randomMask, randomSize } from "../testing";
import { project } from "./projection";
import { fit, pan, toImage, toScreen, zoomAt } from "./viewport";

const SCREEN = { width: 120, height: 90 };

it("zooming leaves the position under the cursor where it is", () => {
  forSeeds(200, (random) => {
    const image = { ...randomSize(random, 8000), pixel_aspect: 0.2 + random(4) };
    const view = pan(fit(image, SCREEN), { x: random(200) - 100, y: random(200) - 100 }, image, SCREEN);
    const cursor = { x: random(120), y: random(90) };
    const after = toScreen(zoomAt(view, cursor, random(100), image, SCREEN), toImage(view, cursor));
    expect(after.x).toBeCloseTo(cursor.x, 6);
    expect(after.y).toBeCloseTo(cursor.y, 6);
  });
});

it("zoomed in, a screen pixel shows the image pixel that a click on it would hit", () => {
  forSeeds(40, (random) => {
    const mask = randomMask(random, randomSize(random));
    const view = { scale: 1 + random(12), x: random(80) - 60, y: random(80) - 60, aspect: 1 + random(2) };
    const expected = grid(SCREEN, (x, y) => contains(mask, toImage(view, { x: x + 0.5, y: y + 0.5 })));
    expect(gridOf(project(mask, view, SCREEN), SCREEN).join()).toBe(expected.join());
  });
});

it("zoomed out, no part of a mask disappears", () => {
  forSeeds(100, (random) => {
    const mask = randomMask(random, randomSize(random));
    const view = { scale: 0.05 + random(0.95), x: random(50), y: random(50) };
    const shown = project(mask, view, SCREEN);
    const lost: number[] = [];
    forEachSpan(mask, (x, y) => {
      const at = toScreen(view, { x, y });
      if (!contains(shown, { x: Math.round(at.x), y: Math.round(at.y) })) lost.push(x);
    });
    expect(lost).toEqual([]);
  });
});

it("a box that is drawn, moved or resized stays in the image and has an area", () => {
  forSeeds(300, (random) => {
    const image = randomSize(random, 50);
    const anywhere = () => ({ x: random(90) - 20, y: random(90) - 20 });
    const box = boxBetween(anywhere(), anywhere(), image);
    if (!box) return;
    const moved = moveBox(box, anywhere(), image);
    expect(boxArea(moved)).toBe(boxArea(box));
    for (const [x0, y0, x1, y1] of [
      box,
      moved,
      ...HANDLES.map((at) => resizeBox(box, at, anywhere(), image) ?? box),
    ]) {
      expect(0 <= x0 && x0 < x1 && x1 <= image.width && 0 <= y0 && y0 < y1 && y1 <= image.height).toBe(true);
    }
  });
});
