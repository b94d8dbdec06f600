import type { Size } from "../geometry";
import { columnStart, type Mask, MaskBuilder } from "../mask/mask";
import { rowScale, type View } from "./viewport";

/** No outline is wider. Masks are cut this far outside the canvas, so that the cut gets none. */
export const MARGIN = 16;

/** The canvas pixels that a mask covers. Zoomed out, any covered image pixel counts, so a hairline stays visible. */
export function project(mask: Mask, view: View, canvas: Size): Mask {
  const { box, edges } = mask;
  const result = new MaskBuilder();
  const screenX = (x: number) => Math.round(x * view.scale + view.x);
  const down = rowScale(view);
  const screenY = (y: number) => Math.round(y * down + view.y);
  if (screenY(box[3]) < 0 || screenY(box[1]) > canvas.height) return result.build();

  const last = Math.min(box[2], Math.ceil((canvas.width + MARGIN - view.x) / view.scale));
  const spans: number[] = [];
  for (let x = Math.max(box[0], Math.floor((-MARGIN - view.x) / view.scale)); x < last;) {
    const left = screenX(x);
    let end = x + 1;
    while (end < last && screenX(end) === left) end++;
    // Emptying the array would free its storage, once for every column.
    let used = 0;
    for (let i = columnStart(mask, x), stop = columnStart(mask, end); i < stop; i += 2) {
      const top = screenY(edges[i]);
      const bottom = Math.max(screenY(edges[i + 1]), top + 1);
      used = insertSpan(spans, used, Math.max(top, -MARGIN), Math.min(bottom, canvas.height + MARGIN));
    }
    const right = Math.max(screenX(end), left + 1);
    for (let column = left; column < right; column++) {
      for (let i = 0; i < used; i += 2) result.add(column, spans[i], spans[i + 1]);
    }
    x = end;
  }
  return result.build();
}

/** Keeps the first `used` numbers of `spans` in order of their tops, and returns how many there then are. */
function insertSpan(spans: number[], used: number, top: number, bottom: number): number {
  let at = used;
  for (; at > 0 && spans[at - 2] > top; at -= 2) {
    spans[at] = spans[at - 2];
    spans[at + 1] = spans[at - 1];
  }
  spans[at] = top;
  spans[at + 1] = bottom;
  return used + 2;
}
