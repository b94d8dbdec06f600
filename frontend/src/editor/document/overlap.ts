import { type Box, boxArea, boxesMeet } from "../geometry";
import { area, intersect, type Mask } from "../mask/mask";
import { maskOf } from "../mask/rle";
import { extent, type LabelObject } from "./labels";

function sharedArea(a: Box, b: Box): number {
  const along = (axis: number) =>
    Math.max(Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]), 0);
  return along(0) * along(1);
}

export function isMostlyInside(inner: Mask, outer: Mask): boolean {
  return boxesMeet(inner.box, outer.box) && area(intersect(inner, outer)) > area(inner) / 2;
}

/** Whether keeping both would mark one thing twice. One thing can lie inside another only if their classes differ. */
export function markSameThing(a: LabelObject, b: LabelObject): boolean {
  if (a.mask === null || b.mask === null) {
    const [first, second] = [a, b].map(extent);
    const shared = sharedArea(first, second);
    return shared > (boxArea(first) + boxArea(second) - shared) / 2;
  }
  const first = maskOf(a.mask);
  const second = maskOf(b.mask);
  return a.class_id === b.class_id
    ? isMostlyInside(first, second) || isMostlyInside(second, first)
    : isMostlyInside(first, second) && isMostlyInside(second, first);
}
