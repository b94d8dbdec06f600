import type { Position } from "../geometry";
import type { Editor } from "../session/editor";
import { Guides } from "./guides";
import { MaskPainter } from "./maskPainter";
import { drawPicture } from "./picture";
import { drawGuides, masksToPaint } from "./scene";
import { inDevicePixels } from "./viewport";

/** While the view or a brush moves, masks are painted with at most this many pixels; then at the screen's own. */
const MOVING_PIXELS = 2_000_000;
const SETTLE_MS = 120;

function addLayer(host: HTMLElement): CanvasRenderingContext2D {
  const canvas = host.appendChild(document.createElement("canvas"));
  Object.assign(canvas.style, { position: "absolute", left: "0", top: "0", transformOrigin: "0 0" });
  return canvas.getContext("2d")!;
}

/** Draws the open image in three layers (picture, masks, guides), each only when what it shows has changed. */
export class Renderer {
  private readonly picture: CanvasRenderingContext2D;
  private readonly masks: CanvasRenderingContext2D;
  private readonly guides: CanvasRenderingContext2D;
  private readonly painter: MaskPainter;
  private readonly drawnWith = new Map<CanvasRenderingContext2D, readonly unknown[]>();
  private pointer: Position | null = null;
  private frame = 0;
  private settling = 0;

  constructor(
    private readonly host: HTMLElement,
    private readonly editor: Editor,
  ) {
    this.picture = addLayer(host);
    this.masks = addLayer(host);
    this.guides = addLayer(host);
    this.painter = new MaskPainter(this.masks);
  }

  readonly redraw = (): void => {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  };

  /** Where the tool's cursor is, in the image. */
  pointAt(pointer: Position | null): void {
    this.pointer = pointer;
    this.redraw();
  }

  /** Trades the masks' sharpness on a dense screen for speed, until the movement stops. */
  hurry(): void {
    clearTimeout(this.settling);
    this.settling = window.setTimeout(() => {
      this.settling = 0;
      this.redraw();
    }, SETTLE_MS);
  }

  close(): void {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.settling);
    this.host.replaceChildren();
  }

  private draw(): void {
    const { editor, host } = this;
    const { sheet } = editor.state;
    for (const { canvas } of [this.picture, this.masks, this.guides]) canvas.hidden = sheet === null;
    if (sheet === null) {
      delete host.dataset.image;
      return;
    }
    const { labeller, image, picture } = sheet;
    const { view, screen } = editor.camera.state;
    const preferences = editor.bench.preferences.state;
    const { preview } = sheet.tools[preferences.tool];
    const ratio = window.devicePixelRatio;
    const pixels = (scale: number) => ({
      width: Math.max(Math.ceil(screen.width * scale), 1),
      height: Math.max(Math.ceil(screen.height * scale), 1),
    });

    for (const { canvas } of [this.picture, this.guides]) {
      const { width, height } = pixels(ratio);
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      canvas.style.transform = `scale(${1 / ratio})`;
    }

    const { brightness, contrast } = preferences;
    this.picture.canvas.style.filter =
      brightness === 1 && contrast === 1 ? "" : `brightness(${brightness}) contrast(${contrast})`;
    if (this.isStale(this.picture, [picture, view, screen, ratio])) {
      drawPicture(this.picture, picture, image, inDevicePixels(view, ratio));
    }

    const affordable = Math.sqrt(MOVING_PIXELS / (screen.width * screen.height));
    const maskRatio = this.settling ? Math.min(ratio, affordable) : ratio;
    const shown = [labeller.labels, labeller.state, editor.bench.state, preferences, preview.painting];
    if (this.isStale(this.masks, [...shown, view, screen, maskRatio])) {
      this.painter.paint(
        masksToPaint(labeller, preview, maskRatio),
        inDevicePixels(view, maskRatio),
        pixels(maskRatio),
      );
      this.masks.canvas.style.transform = `matrix(0, ${1 / maskRatio}, ${1 / maskRatio}, 0, 0, 0)`;
    }

    this.guides.reset();
    this.guides.scale(ratio, ratio);
    drawGuides(new Guides(this.guides, view), labeller, preview, this.pointer);

    // What is on the screen, for browser tests and benchmarks.
    host.dataset.image = String(image.id);
    host.dataset.view = `${view.scale} ${view.x} ${view.y}`;
  }

  private isStale(layer: CanvasRenderingContext2D, inputs: readonly unknown[]): boolean {
    const before = this.drawnWith.get(layer);
    this.drawnWith.set(layer, inputs);
    return inputs.some((input, i) => input !== before?.[i]);
  }
}
