import { type Box, clamp, type Position, type Size } from "../geometry";

/** Maps image pixels to the screen: `screen = image * (scale, scale * aspect) + (x, y)`. */
export interface View {
  readonly scale: number;
  readonly x: number;
  readonly y: number;
  /** How many times as tall as wide a pixel is, if it is not square. */
  readonly aspect?: number;
}

/** An image's size, with the shape of its pixels. */
export type Extent = Size & { readonly pixel_aspect?: number };

const MAX_SCALE = 64;
const FIT_MARGIN = 16;
/** This much of the image, in screen pixels, always stays in sight. */
const KEEP_IN_SIGHT = 48;

/** The screen pixels to one of the image's rows. */
export function rowScale({ scale, aspect = 1 }: View): number {
  return scale * aspect;
}

export function toImage(view: View, { x, y }: Position): Position {
  return { x: (x - view.x) / view.scale, y: (y - view.y) / rowScale(view) };
}

export function toScreen(view: View, { x, y }: Position): Position {
  return { x: x * view.scale + view.x, y: y * rowScale(view) + view.y };
}

/** The same view in device pixels, of which there are `ratio` to a CSS pixel. */
export function inDevicePixels(view: View, ratio: number): View {
  return { ...view, scale: view.scale * ratio, x: view.x * ratio, y: view.y * ratio };
}

export function centredOn(
  [x0, y0, x1, y1]: Box,
  { scale, aspect = 1 }: Pick<View, "scale" | "aspect">,
  screen: Size,
): View {
  return {
    scale,
    aspect,
    x: Math.round((screen.width - (x0 + x1) * scale) / 2),
    y: Math.round((screen.height - (y0 + y1) * scale * aspect) / 2),
  };
}

export function fit(image: Extent, screen: Size): View {
  const { pixel_aspect: aspect = 1 } = image;
  const room = (length: number) => Math.max(length - 2 * FIT_MARGIN, 1);
  const scale = Math.min(
    room(screen.width) / image.width,
    room(screen.height) / (image.height * aspect),
    MAX_SCALE,
  );
  return centredOn([0, 0, image.width, image.height], { scale, aspect }, screen);
}

/** Changes the scale while the image position under `anchor` (on the screen) stays where it is. */
export function zoomAt(view: View, anchor: Position, wanted: number, image: Size, screen: Size): View {
  const scale = clamp(wanted, Math.min(fit(image, screen).scale / 2, 1), MAX_SCALE);
  const offset = toScreen({ ...view, scale, x: 0, y: 0 }, toImage(view, anchor));
  return { ...view, scale, x: anchor.x - offset.x, y: anchor.y - offset.y };
}

export function pan(view: View, by: Position, image: Size, screen: Size): View {
  const limit = (offset: number, length: number, room: number) =>
    clamp(offset, KEEP_IN_SIGHT - length, room - KEEP_IN_SIGHT);
  return {
    ...view,
    x: limit(view.x + by.x, image.width * view.scale, screen.width),
    y: limit(view.y + by.y, image.height * rowScale(view), screen.height),
  };
}

/** The part of the image's plane that the screen shows. */
export function visibleBox(view: View, screen: Size): Box {
  const near = toImage(view, { x: 0, y: 0 });
  const far = toImage(view, { x: screen.width, y: screen.height });
  return [near.x, near.y, far.x, far.y];
}
