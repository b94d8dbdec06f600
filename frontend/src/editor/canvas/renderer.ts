import type { Position, Size } from "../geometry";
import type { Labeller } from "../labelling/labeller";
import type { Preview, Tool } from "../tools/tool";
import type { ToolName } from "../workbench/preferences";
import type { Workbench } from "../workbench/workbench";
import type { Camera } from "./camera";
import { Guides } from "./guides";
import { MaskPainter } from "./maskPainter";
import { drawSource, type ImageSource } from "./imageSource";
import { drawGuides, masksToPaint } from "./scene";
import { type DisplayWindow, drawValues, type Values } from "./values";
import { inDevicePixels, toImage, toScreen, type View } from "./viewport";

/** What is drawn. It is read afresh for each frame. */
interface Subject {
  readonly camera: Camera;
  readonly bench: Workbench;
  readonly windowing: {
    readonly own: { readonly values: Values; readonly window: DisplayWindow } | null;
    readonly state: { readonly isOpen: boolean };
  };
  readonly openImage: {
    readonly image: Size & { readonly id: number };
    readonly source: ImageSource;
    readonly labeller: Labeller;
    readonly tools: Record<ToolName, Tool>;
  } | null;
}

/** Masks that take longer than this to paint are slid and scaled while the view moves, and painted when it stops. */
const QUICK_MS = 6;
const SETTLE_MS = 100;
/** On a dense screen with more pixels than this, masks are painted at half its resolution, which is still fine. */
const MOST_MASK_PIXELS = 4e6;

function canvasSize(screen: Size, ratio: number): Size {
  return {
    width: Math.max(Math.ceil(screen.width * ratio), 1),
    height: Math.max(Math.ceil(screen.height * ratio), 1),
  };
}

function maskRatio(screen: Size): number {
  const ratio = window.devicePixelRatio;
  return ratio >= 2 && screen.width * screen.height * ratio ** 2 > MOST_MASK_PIXELS ? ratio / 2 : ratio;
}

function addLayer(host: HTMLElement): CanvasRenderingContext2D {
  const canvas = host.appendChild(document.createElement("canvas"));
  Object.assign(canvas.style, { position: "absolute", left: "0", top: "0", transformOrigin: "0 0" });
  return canvas.getContext("2d")!;
}

/** Draws the open image in three layers (pixels, masks, guides), each only when what it shows has changed. */
export class Renderer {
  private readonly pixels: CanvasRenderingContext2D;
  private readonly masks: CanvasRenderingContext2D;
  private readonly guides: CanvasRenderingContext2D;
  private readonly painter: MaskPainter;
  private readonly drawnWith = new Map<CanvasRenderingContext2D, readonly unknown[]>();
  private pointer: Position | null = null;
  private frame = 0;
  private settling = 0;
  private paintedView: View = { scale: 1, x: 0, y: 0 };
  private paintingMs = 0;

  constructor(
    private readonly host: HTMLElement,
    private readonly subject: Subject,
  ) {
    this.pixels = addLayer(host);
    this.masks = addLayer(host);
    this.masks.canvas.style.imageRendering = "pixelated";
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

  /** Says that the person is panning or zooming. */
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
    const { subject, host } = this;
    const { openImage } = subject;
    for (const { canvas } of [this.pixels, this.masks, this.guides]) canvas.hidden = openImage === null;
    if (openImage === null) {
      delete host.dataset.image;
      return;
    }
    const { labeller, image, source } = openImage;
    const { view, screen } = subject.camera.state;
    const preferences = subject.bench.preferences.state;
    const { preview } = openImage.tools[preferences.tool];
    const ratio = window.devicePixelRatio;
    const pixels = canvasSize(screen, ratio);

    for (const { canvas } of [this.pixels, this.guides]) {
      if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
      canvas.style.transform = `scale(${1 / ratio})`;
    }

    const { brightness, contrast } = preferences;
    this.pixels.canvas.style.filter =
      brightness === 1 && contrast === 1 ? "" : `brightness(${brightness}) contrast(${contrast})`;
    const { own } = subject.windowing;
    if (this.isStale(this.pixels, [source, view, screen, ratio, own?.values, own?.window])) {
      if (own) drawValues(this.pixels, own.values, own.window, inDevicePixels(view, ratio));
      else drawSource(this.pixels, source, image, inDevicePixels(view, ratio));
    }

    this.drawMasks(labeller, preview);

    this.guides.reset();
    this.guides.scale(ratio, ratio);
    const pointer = subject.windowing.state.isOpen ? null : this.pointer;
    drawGuides(new Guides(this.guides, view), labeller, preview, pointer);

    // What is on the screen, for browser tests and benchmarks.
    host.dataset.image = String(image.id);
    host.dataset.view = `${view.scale} ${view.x} ${view.y}`;
    host.dataset.aspect = String(view.aspect);
  }

  private drawMasks(labeller: Labeller, preview: Preview): void {
    const { camera, bench } = this.subject;
    const { view, screen } = camera.state;
    const ratio = maskRatio(screen);
    const shown = [
      labeller.document.state,
      labeller.state,
      bench.state,
      bench.preferences.state,
      preview.painting,
      preview.ignored,
    ];
    const waits = this.settling !== 0 && this.paintingMs > QUICK_MS;
    if (this.isStale(this.masks, [...shown, screen, ratio]) || (view !== this.paintedView && !waits)) {
      const started = performance.now();
      this.painter.paint(
        masksToPaint(labeller, preview, view.scale, ratio),
        inDevicePixels(view, ratio),
        canvasSize(screen, ratio),
      );
      if (view !== this.paintedView) this.paintingMs = performance.now() - started;
      this.paintedView = view;
    }
    const corner = toScreen(view, toImage(this.paintedView, { x: 0, y: 0 }));
    const scale = view.scale / this.paintedView.scale / ratio;
    // The swapped axes undo the painter's transposition.
    this.masks.canvas.style.transform = `matrix(0, ${scale}, ${scale}, 0, ${corner.x.toFixed(3)}, ${corner.y.toFixed(3)})`;
  }

  private isStale(layer: CanvasRenderingContext2D, inputs: readonly unknown[]): boolean {
    const before = this.drawnWith.get(layer);
    this.drawnWith.set(layer, inputs);
    return inputs.some((input, i) => input !== before?.[i]);
  }
}
