import type { Box, Size } from "../geometry";
import { columnStart, isEmpty, type Mask, subtract } from "../mask/mask";
import { MARGIN, project } from "./projection";
import type { View } from "./viewport";

export interface PaintedMask {
  readonly mask: Mask;
  /** `#rrggbb` */
  readonly colour: string;
  /** Of the inside, 0 to 1. */
  readonly opacity: number;
  /** The outline's width in canvas pixels; 0 for none. */
  readonly outline: number;
  /** An outline that is white, or alternates with white, marks a suggestion. */
  readonly edge: "solid" | "dashed" | "white";
  /** Whether the inside alternates with white. */
  readonly chequered?: boolean;
  /** Whether the outline shows through the masks that lie on top. */
  readonly raised?: boolean;
}

/** Makes a packed colour white, and keeps its opacity. */
const WHITEN = 0xffffff;
const DASH = 3;

function packColour(colour: string, opacity: number): number {
  const rgb = parseInt(colour.slice(1), 16);
  return (Math.round(opacity * 255) << 24) | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16);
}

function looksSame(a: PaintedMask, b: PaintedMask): boolean {
  return (
    a.colour === b.colour &&
    a.opacity === b.opacity &&
    a.outline === b.outline &&
    a.edge === b.edge &&
    a.chequered === b.chequered &&
    a.raised === b.raised
  );
}

/** The masks whose pixels differ between two frames. For a brush stroke, that is only what it has just covered. */
function differences(before: readonly PaintedMask[], after: readonly PaintedMask[]): Mask[] {
  const isSame = (at: number) =>
    before.at(at)!.mask === after.at(at)!.mask && looksSame(before.at(at)!, after.at(at)!);
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && isSame(head)) head++;
  while (head + tail < shorter && isSame(-1 - tail)) tail++;
  const [gone, come] = [before, after].map((masks) => masks.slice(head, masks.length - tail));
  if (gone.length === 1 && come.length === 1 && looksSame(gone[0], come[0])) {
    return [subtract(gone[0].mask, come[0].mask), subtract(come[0].mask, gone[0].mask)];
  }
  return [...gone, ...come].map(({ mask }) => mask);
}

/** The box round these masks and the outlines that they affect, inside the canvas. */
function regionOf(masks: readonly Mask[], { width, height }: Size): Box {
  let [x0, y0, x1, y1] = [width, height, 0, 0];
  for (const { box } of masks.filter((mask) => !isEmpty(mask))) {
    x0 = Math.min(x0, box[0] - MARGIN);
    y0 = Math.min(y0, box[1] - MARGIN);
    x1 = Math.max(x1, box[2] + MARGIN);
    y1 = Math.max(y1, box[3] + MARGIN);
  }
  return [Math.max(x0, 0), Math.max(y0, 0), Math.min(x1, width), Math.min(y1, height)];
}

/**
 * Paints masks at the screen's resolution, so a frame costs the same on any size of image. While the view stays
 * the same, only the region that has changed is painted again.
 *
 * The canvas is transposed (its rows are the screen's columns), which makes each span one contiguous fill.
 */
export class MaskPainter {
  private frame: ImageData | null = null;
  private pixels = new Int32Array(0);
  private height = 0;
  private region: Box = [0, 0, 0, 0];
  private shown: readonly PaintedMask[] = [];
  private projected = new WeakMap<Mask, Mask>();
  private projectedFor = "";

  constructor(private readonly context: CanvasRenderingContext2D) {}

  paint(masks: readonly PaintedMask[], view: View, size: Size): void {
    const key = [view.scale, view.aspect, view.x, view.y, size.width, size.height].join();
    const isNewView = key !== this.projectedFor;
    if (isNewView) this.projected = new WeakMap();
    this.projectedFor = key;
    const shown = masks.map(({ mask: source, colour, opacity, outline, edge, chequered, raised }) => {
      const mask = this.projected.get(source) ?? project(source, view, size);
      this.projected.set(source, mask);
      return { mask, colour, opacity, outline, edge, chequered, raised };
    });
    const changed = isNewView
      ? [...this.shown, ...shown].map(({ mask }) => mask)
      : differences(this.shown, shown);
    const frame = this.frameOf(size);
    this.shown = shown;
    this.region = regionOf(changed, size);
    const [x0, y0, x1, y1] = this.region;
    if (x1 <= x0 || y1 <= y0) return;

    for (let x = x0; x < x1; x++) this.fill(x, y0, y1, 0, false);
    const touched = shown.filter(
      ({ mask: { box } }) => box[0] < x1 && box[2] > x0 && box[1] < y1 && box[3] > y0,
    );
    // A mask replaces what is under it, as it does in an export.
    for (const style of touched) {
      if (style.opacity > 0) this.inside(style);
      if (style.outline > 0 && !style.raised) this.outline(style);
    }
    for (const style of touched) if (style.raised) this.outline(style);
    this.context.putImageData(frame, 0, 0, y0, x0, y1 - y0, x1 - x0);
  }

  private frameOf({ width, height }: Size): ImageData {
    if (this.frame?.width !== height || this.frame.height !== width) {
      Object.assign(this.context.canvas, { width: height, height: width });
      this.frame = new ImageData(height, width);
      this.pixels = new Int32Array(this.frame.data.buffer);
      this.height = height;
    }
    return this.frame;
  }

  private inside({ mask: { box, starts, edges }, colour, opacity, chequered = false }: PaintedMask): void {
    const value = packColour(colour, opacity);
    for (let x = Math.max(box[0], this.region[0]); x < Math.min(box[2], this.region[2]); x++) {
      for (let i = starts[x - box[0]]; i < starts[x - box[0] + 1]; i += 2)
        this.fill(x, edges[i], edges[i + 1], value, chequered);
    }
  }

  private outline({ mask, colour, outline, edge }: PaintedMask): void {
    const value = packColour(colour, 1) | (edge === "white" ? WHITEN : 0);
    const dashed = edge === "dashed";
    const { box, starts, edges } = mask;
    for (let x = Math.max(box[0], this.region[0]); x < Math.min(box[2], this.region[2]); x++) {
      for (let span = starts[x - box[0]]; span < starts[x - box[0] + 1]; span += 2) {
        const top = edges[span];
        const bottom = edges[span + 1];
        this.fill(x, top, Math.min(top + outline, bottom), value, dashed);
        this.fill(x, Math.max(bottom - outline, top), bottom, value, dashed);
        // The sides are the parts of the span that a column nearby does not cover.
        for (let beside = x - outline; beside <= x + outline; beside += 2 * outline) {
          let from = top;
          const end = columnStart(mask, beside + 1);
          for (let i = columnStart(mask, beside); i < end && edges[i] < bottom; i += 2) {
            if (edges[i] > from) this.fill(x, from, edges[i], value, dashed);
            from = Math.max(from, edges[i + 1]);
          }
          if (from < bottom) this.fill(x, from, bottom, value, dashed);
        }
      }
    }
  }

  private fill(x: number, top: number, bottom: number, value: number, dashed: boolean): void {
    const { pixels, region } = this;
    const start = x * this.height;
    const from = Math.max(top, region[1]);
    const to = Math.min(bottom, region[3]);
    if (dashed) {
      for (let y = from; y < to; y++)
        pixels[start + y] = ((x >> DASH) + (y >> DASH)) & 1 ? value | WHITEN : value;
    } else if (to - from > 64) {
      pixels.fill(value, start + from, start + to);
    } else {
      for (let y = from; y < to; y++) pixels[start + y] = value;
    }
  }
}

/** Paints once, over what is on a canvas that is the right way round. */
export function drawMasks(
  context: CanvasRenderingContext2D,
  masks: readonly PaintedMask[],
  view: View,
  size: Size,
): void {
  const layer = document.createElement("canvas");
  new MaskPainter(layer.getContext("2d")!).paint(masks, view, size);
  context.save();
  // The swapped axes undo the painter's transposition.
  context.setTransform(0, 1, 1, 0, 0, 0);
  context.drawImage(layer, 0, 0);
  context.restore();
}
