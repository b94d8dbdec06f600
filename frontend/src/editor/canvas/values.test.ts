import { expect, it } from "vitest";

import { parseValues, valuesAt, windowed } from "./values";

const PART = { x: 0, y: 0, width: 3, height: 1 };

function file(planes: number[][], inverted = false): ArrayBuffer {
  const depth = JSON.stringify({ window: { channels: [] }, inverted, unit: null });
  const header = { values: { dtype: "F32", shape: [planes.length, 1, 3] }, __metadata__: { depth } };
  const bytes = new Uint8Array(264 + planes.length * 12);
  new DataView(bytes.buffer).setUint32(0, 256, true);
  bytes.set(new TextEncoder().encode(JSON.stringify(header).padEnd(256)), 8);
  new Float32Array(bytes.buffer, 264).set(planes.flat());
  return bytes.buffer;
}

const range = (low: number, high: number, shown = true) => ({ low, high, shown });

it("one channel is grey, or its negative, and what is not a number is the lowest", () => {
  const grey = (inverted: boolean) =>
    [...windowed(parseValues(file([[NaN, -60, 999]], inverted)), [range(-160, 240)], PART, 1)].join();
  expect(grey(false)).toBe("0,0,0,255,64,64,64,255,255,255,255,255");
  expect(grey(true)).toBe("255,255,255,255,191,191,191,255,0,0,0,255");
});

it("shown channels keep their colours, and the brightest wins a primary", () => {
  const values = parseValues(
    file([
      [0, 10, 255],
      [9, 9, 9],
      [1, 2, 3],
      [5, 5, 5],
    ]),
  );
  const window = [range(0, 255), range(0, 9, false), range(0, 3), range(0, 255)];
  expect([...windowed(values, window, { ...PART, width: 2 }, 2)]).toEqual([5, 5, 85, 255, 255, 5, 255, 255]);
  expect(valuesAt(values, { x: 1.9, y: 0.9 })).toEqual([10, 9, 2, 5]);
  expect(valuesAt(values, { x: 3, y: 0 })).toBeNull();
});
