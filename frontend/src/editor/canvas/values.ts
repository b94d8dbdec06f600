/** A deep image's own values, such as Hounsfield units, and their picture through a window. */
import type { Schemas } from "../../api/client";
import { clamp, type Position, type Size } from "../geometry";
import { drawPart } from "./imageSource";
import { type View, visibleBox } from "./viewport";

export type ChannelWindow = Required<Schemas["ChannelWindow"]>;
/** For each channel, the values that become black and full colour. */
export type DisplayWindow = readonly ChannelWindow[];

export interface Values extends Size {
  /** One a channel, row by row. */
  readonly planes: readonly ArrayLike<number>[];
  readonly bytes: number;
  readonly ownWindow: DisplayWindow;
  readonly inverted: boolean;
  readonly unit: string | null;
}

const ARRAYS = {
  U8: Uint8Array,
  U16: Uint16Array,
  I16: Int16Array,
  I32: Int32Array,
  F32: Float32Array,
  F64: Float64Array,
};

/** In ImageJ's order, and as the server has them. `primaries` counts red, green and blue from 0. */
const CHANNEL_COLOURS = [
  { css: "red", primaries: [0] },
  { css: "lime", primaries: [1] },
  { css: "blue", primaries: [2] },
  { css: "silver", primaries: [0, 1, 2] },
  { css: "cyan", primaries: [1, 2] },
  { css: "magenta", primaries: [0, 2] },
  { css: "yellow", primaries: [0, 1] },
];
const GREY = CHANNEL_COLOURS[3];
/** Rasters mark "no data" with the extremes of float32. */
const LARGEST_MEASUREMENT = 1e30;

export function channelColour(channel: number) {
  return CHANNEL_COLOURS[channel % CHANNEL_COLOURS.length];
}

/** From safetensors: the length of a JSON header, the header, and the numbers. */
export function parseValues(file: ArrayBuffer): Values {
  const start = 8 + new DataView(file).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(file.slice(8, start))) as {
    values: { dtype: keyof typeof ARRAYS; shape: number[] };
    __metadata__: { depth: string };
  };
  const depth = JSON.parse(header.__metadata__.depth) as Pick<Values, "inverted" | "unit"> & {
    window: { channels: DisplayWindow };
  };
  const [channels, height, width] = header.values.shape;
  const all = new ARRAYS[header.values.dtype](file, start);
  const planes = Array.from({ length: channels }, (_, i) =>
    all.subarray(i * width * height, (i + 1) * width * height),
  );
  const { window, inverted, unit } = depth;
  return { planes, width, height, bytes: file.byteLength, ownWindow: window.channels, inverted, unit };
}

/** Of each channel; null outside the image. */
export function valuesAt({ planes, width, height }: Values, { x, y }: Position): number[] | null {
  if (x < 0 || y < 0 || x >= width || y >= height) return null;
  return planes.map((plane) => plane[Math.floor(y) * width + Math.floor(x)]);
}

/** About the least and the most that a channel holds. */
export function rangeOf(plane: ArrayLike<number>): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (let i = 0, step = Math.floor(plane.length / 1e5) | 1; i < plane.length; i += step) {
    if (Math.abs(plane[i]) < LARGEST_MEASUREMENT) {
      least = Math.min(least, plane[i]);
      most = Math.max(most, plane[i]);
    }
  }
  return least <= most ? [least, most] : [0, 1];
}

/** Every `step`th pixel of a part of the image, as RGBA. One channel alone is grey. */
export function windowed(
  values: Values,
  window: DisplayWindow,
  part: Position & Size,
  step: number,
): Uint8ClampedArray<ArrayBuffer> {
  const rgba = new Uint8ClampedArray(part.width * part.height * 4);
  const isAlone = window.filter(({ shown }) => shown).length === 1;
  for (const [channel, { low, high, shown }] of window.entries()) {
    if (!shown) continue;
    const [plane, gain] = [values.planes[channel], 255 / (high - low)];
    const { primaries } = isAlone ? GREY : channelColour(channel);
    const [red, green, blue] = [0, 1, 2].map((primary) => primaries.includes(primary));
    for (let row = 0, to = 0; row < part.height; row++) {
      let from = (part.y + row * step) * values.width + part.x;
      for (let column = 0; column < part.width; column++, from += step, to += 4) {
        // The array clamps and rounds. NaN is above nothing, and so stays black.
        const level = (plane[from] - low) * gain;
        if (red && level > rgba[to]) rgba[to] = level;
        if (green && level > rgba[to + 1]) rgba[to + 1] = level;
        if (blue && level > rgba[to + 2]) rgba[to + 2] = level;
      }
    }
  }
  const [pixels, flipped] = [new Uint32Array(rgba.buffer), values.inverted && isAlone ? 0xffffff : 0];
  for (let i = 0; i < pixels.length; i++) pixels[i] = (pixels[i] ^ flipped) | 0xff000000;
  return rgba;
}

let scratch: OffscreenCanvasRenderingContext2D | undefined;

/** Only what is in sight is windowed, and no finer than the screen, so a drag costs the same on any image. */
export function drawValues(
  context: CanvasRenderingContext2D,
  values: Values,
  window: DisplayWindow,
  view: View,
): void {
  const { canvas } = context;
  context.clearRect(0, 0, canvas.width, canvas.height);
  const step = Math.max(Math.round(1 / view.scale), 1);
  const [x0, y0, x1, y1] = visibleBox(view, canvas);
  // On multiples of the step, or the picture would shimmer as it is panned.
  const [x, y] = [x0, y0].map((edge) => Math.max(Math.floor(edge / step), 0) * step);
  const width = Math.ceil((clamp(x1, 0, values.width) - x) / step);
  const height = Math.ceil((clamp(y1, 0, values.height) - y) / step);
  if (width <= 0 || height <= 0) return;
  scratch ??= new OffscreenCanvas(1, 1).getContext("2d")!;
  Object.assign(scratch.canvas, { width, height });
  scratch.putImageData(new ImageData(windowed(values, window, { x, y, width, height }, step), width), 0, 0);
  const far = [Math.min(x + width * step, values.width), Math.min(y + height * step, values.height)] as const;
  drawPart(context, scratch.canvas, [0, 0, width, height], [x, y, ...far], view);
}
