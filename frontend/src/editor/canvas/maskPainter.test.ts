import { expect, it, vi } from "vitest";

import { subtract, union } from "../mask/mask";
import { stroke } from "../mask/shapes";
import { forSeeds } from "../testing";
import { MaskPainter, type PaintedMask } from "./maskPainter";

const SIZE = { width: 160, height: 120 };

vi.stubGlobal(
  "ImageData",
  class {
    readonly data: Uint8ClampedArray;
    constructor(
      readonly width: number,
      readonly height: number,
    ) {
      this.data = new Uint8ClampedArray(4 * width * height);
    }
  },
);

/** A painter on a canvas that, like a real one, takes only the region that it is given. */
function newPainter() {
  const pixels = new Int32Array(SIZE.width * SIZE.height);
  function putImageData(
    frame: ImageData,
    _x: 0,
    _y: 0,
    left: number,
    top: number,
    width: number,
    height: number,
  ) {
    const source = new Int32Array(frame.data.buffer);
    for (let row = top; row < top + height; row++) {
      const start = row * frame.width + left;
      pixels.set(source.subarray(start, start + width), start);
    }
  }
  const context = { canvas: {}, putImageData } as unknown as CanvasRenderingContext2D;
  return { painter: new MaskPainter(context), pixels };
}

it("painting only what changed gives the same pixels as painting afresh", () => {
  forSeeds(20, (random) => {
    const anywhere = () => ({ x: random(160), y: random(120) });
    const shape = () => stroke(anywhere(), anywhere(), 1 + Math.floor(random(30)), SIZE);
    const { painter, pixels } = newPainter();
    let view = { scale: 1, x: 0, y: 0 };
    let masks: PaintedMask[] = [];
    for (let step = 0; step < 20; step++) {
      const index = Math.floor(random(masks.length));
      const chosen = masks.at(index);
      const roll = random(6);
      if (!chosen || roll < 1.5) {
        const colour = `#${step.toString(16).padStart(6, "8")}`;
        masks = [
          ...masks,
          {
            mask: shape(),
            colour,
            opacity: 0.4,
            outline: 1 + (step % 3),
            edge: step % 2 === 0 ? "dashed" : "solid",
            raised: step % 4 === 0,
          },
        ];
      } else if (roll < 4) {
        masks = masks.with(index, { ...chosen, mask: (roll < 3 ? union : subtract)(chosen.mask, shape()) });
      } else if (roll < 4.5) masks = masks.with(index, { ...chosen, outline: 4 });
      else if (roll < 5) masks = masks.toSpliced(index, 1);
      else view = { scale: 0.5 + random(2), x: random(80) - 60, y: random(80) - 60 };

      const fresh = newPainter();
      fresh.painter.paint(masks, view, SIZE);
      painter.paint(masks, view, SIZE);
      expect(pixels.findIndex((value, i) => value !== fresh.pixels[i])).toBe(-1);
      if (step === 0) expect(pixels.some(Boolean)).toBe(true);
    }
  });
}, 30_000);
