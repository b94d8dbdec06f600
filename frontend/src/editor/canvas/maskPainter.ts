import type { Size } from "../geometry";
import { columnStart, forEachSpan, type Mask, MaskBuilder } from "../mask/mask";
import type { View } from "./viewport";

export interface PaintedMask {
  readonly mask: Mask;
  /** `#rrggbb` */
  readonly colour: string;
  /** Of the inside, 0 to 1. */
  readonly opacity: number;
  /** The outline's width in canvas pixels; 0 for none. */
  readonly outline: number;
  /** Whether the outline alternates with white, which marks a suggestion. */
  readonly dashed: boolean;
}

const WHITE = 0xffffffff;
const DASH = 3;
/** Masks are cut this far outside the canvas, so that the cut gets no outline. */
const MARGIN = 8;

function packColour(colour: string, opacity: number): number {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return ((Math.round(opacity * 255) << 24) | (blue << 16) | (green << 8) | red) >>> 0;
}

/** The canvas pixels that a mask covers. Zoomed out, any covered image pixel counts, so a hairline stays visible. */
export function project(mask: Mask, view: View, canvas: Size): Mask {
  const { box, edges } = mask;
  const result = new MaskBuilder();
  const screenX = (x: number) => Math.round(x * view.scale + view.x);
  const screenY = (y: number) => Math.round(y * view.scale + view.y);
  if (screenY(box[3]) < 0 || screenY(box[1]) > canvas.height) return result.build();

  const last = Math.min(box[2], Math.ceil((canvas.width + MARGIN - view.x) / view.scale));
  const spans: number[] = [];
  for (let x = Math.max(box[0], Math.floor((-MARGIN - view.x) / view.scale)); x < last;) {
    const left = screenX(x);
    let end = x + 1;
    while (end < last && screenX(end) === left) end++;
    spans.length = 0;
    for (let i = columnStart(mask, x), stop = columnStart(mask, end); i < stop; i += 2) {
      const top = screenY(edges[i]);
      const bottom = Math.max(screenY(edges[i + 1]), top + 1);
      insertSpan(spans, Math.max(top, -MARGIN), Math.min(bottom, canvas.height + MARGIN));
    }
    const right = Math.max(screenX(end), left + 1);
    for (let column = left; column < right; column++) {
      for (let i = 0; i < spans.length; i += 2) result.add(column, spans[i], spans[i + 1]);
    }
    x = end;
  }
  return result.build();
}

/** Keeps `spans` in order of their tops. */
function insertSpan(spans: number[], top: number, bottom: number): void {
  let at = spans.length;
  for (; at > 0 && spans[at - 2] > top; at -= 2) {
    spans[at] = spans[at - 2];
    spans[at + 1] = spans[at - 1];
  }
  spans[at] = top;
  spans[at + 1] = bottom;
}

/**
 * Paints masks at the screen's resolution, so a frame costs the same on any size of image.
 *
 * The canvas is transposed (its rows are the screen's columns), which makes each span one contiguous fill.
 * Show it with `transform: matrix(0, 1, 1, 0, 0, 0)`.
 */
export class MaskPainter {
  private frame = new ImageData(1, 1);
  private pixels = new Uint32Array(0);
  private projected = new WeakMap<Mask, Mask>();
  private projectedFor = "";

  constructor(private readonly context: CanvasRenderingContext2D) {}

  paint(masks: readonly PaintedMask[], view: View, size: Size): void {
    this.prepare(view, size);
    const shown = masks.map((style) => {
      const mask = this.projected.get(style.mask) ?? project(style.mask, view, size);
      this.projected.set(style.mask, mask);
      return { ...style, mask };
    });
    for (const { mask, colour, opacity } of shown) {
      const value = packColour(colour, opacity);
      if (opacity > 0) forEachSpan(mask, (x, top, bottom) => this.fill(x, top, bottom, value, false));
    }
    // Outlines come last, so that an object under another can still be made out.
    for (const style of shown) if (style.outline > 0) this.outline(style);
    this.context.putImageData(this.frame, 0, 0);
  }

  private prepare(view: View, { width, height }: Size): void {
    if (this.pixels.length > 0 && this.frame.width === height && this.frame.height === width) {
      this.pixels.fill(0);
    } else {
      this.context.canvas.width = height;
      this.context.canvas.height = width;
      this.frame = new ImageData(height, width);
      this.pixels = new Uint32Array(this.frame.data.buffer);
    }
    const key = [view.scale, view.x, view.y, width, height].join();
    if (key !== this.projectedFor) this.projected = new WeakMap();
    this.projectedFor = key;
  }

  private outline({ mask, colour, outline, dashed }: PaintedMask): void {
    const value = packColour(colour, 1);
    const { edges } = mask;
    forEachSpan(mask, (x, top, bottom) => {
      this.fill(x, top, Math.min(top + outline, bottom), value, dashed);
      this.fill(x, Math.max(bottom - outline, top), bottom, value, dashed);
      // The sides are the parts of the span that a column nearby does not cover.
      for (let beside = x - outline; beside <= x + outline; beside += 2 * outline) {
        let from = top;
        for (let i = columnStart(mask, beside), end = columnStart(mask, beside + 1); i < end; i += 2) {
          if (edges[i] >= bottom) break;
          if (edges[i] > from) this.fill(x, from, edges[i], value, dashed);
          from = Math.max(from, edges[i + 1]);
        }
        if (from < bottom) this.fill(x, from, bottom, value, dashed);
      }
    });
  }

  private fill(x: number, top: number, bottom: number, value: number, dashed: boolean): void {
    const { width: rows, height: columns } = this.frame;
    if (x < 0 || x >= columns) return;
    const { pixels } = this;
    const start = x * rows;
    const from = Math.max(top, 0);
    const to = Math.min(bottom, rows);
    if (dashed) {
      for (let y = from; y < to; y++) pixels[start + y] = ((x >> DASH) + (y >> DASH)) & 1 ? WHITE : value;
    } else if (to - from > 16) {
      pixels.fill(value, start + from, start + to);
    } else {
      for (let y = from; y < to; y++) pixels[start + y] = value;
    }
  }
}
