import type { Box, Size } from "../geometry";
import { toScreen, type View, visibleBox } from "./viewport";

/** An image at full size, then at each half of that. A frame then reads about as many pixels as it shows. */
export type ImageSource = readonly ImageBitmap[];

/** From this many device pixels to an image pixel on, pixels are drawn as sharp squares. */
const SHARP_SCALE = 4;

export class ImageDecoder {
  private readonly worker = new Worker(new URL("./decode.worker.ts", import.meta.url), { type: "module" });

  decode(file: Blob): Promise<ImageSource> {
    const { port1, port2 } = new MessageChannel();
    this.worker.postMessage(file, [port2]);
    return new Promise((resolve, reject) => {
      port1.onmessage = ({ data }: MessageEvent<ImageSource | null>) => {
        port1.close();
        if (data) resolve(data);
        else reject(new Error("The browser could not show this image. Close other tabs, then try again."));
      };
    });
  }

  close(): void {
    this.worker.terminate();
  }
}

export function drawSource(
  context: CanvasRenderingContext2D,
  source: ImageSource,
  image: Size,
  view: View,
): void {
  const { canvas } = context;
  context.clearRect(0, 0, canvas.width, canvas.height);
  const level = source.findLast(({ width }) => width >= image.width * view.scale) ?? source[0];
  const stepX = image.width / level.width;
  const stepY = image.height / level.height;
  // Only what is in sight is drawn: scaled 64 times, the whole image would be beyond a float's precision.
  const [x0, y0, x1, y1] = visibleBox(view, canvas);
  const left = Math.max(Math.floor(x0 / stepX), 0);
  const top = Math.max(Math.floor(y0 / stepY), 0);
  const right = Math.min(Math.ceil(x1 / stepX), level.width);
  const bottom = Math.min(Math.ceil(y1 / stepY), level.height);
  const shown = [left * stepX, top * stepY, right * stepX, bottom * stepY] as const;
  drawPart(context, level, [left, top, right, bottom], shown, view);
}

/** Draws the part `from` of a picture where the image's `box` is on the screen. */
export function drawPart(
  context: CanvasRenderingContext2D,
  picture: CanvasImageSource,
  [left, top, right, bottom]: Box,
  box: Box,
  view: View,
): void {
  const near = toScreen(view, { x: box[0], y: box[1] });
  const far = toScreen(view, { x: box[2], y: box[3] });
  context.imageSmoothingEnabled = view.scale < SHARP_SCALE;
  context.drawImage(
    picture,
    left,
    top,
    right - left,
    bottom - top,
    near.x,
    near.y,
    far.x - near.x,
    far.y - near.y,
  );
}
