import { type Box, boxArea } from "../geometry";
import { area, subtract } from "../mask/mask";
import { maskOf, type Rle } from "../mask/rle";
import { extent, type LabelObject } from "./labels";

function sharedArea(a: Box, b: Box): number {
  const along = (axis: number) =>
    Math.max(Math.min(a[axis + 2], b[axis + 2]) - Math.max(a[axis], b[axis]), 0);
  return along(0) * along(1);
}

export function isMostlyInside(inner: Rle, outer: Rle | null): boolean {
  const mask = maskOf(inner);
  if (outer === null || sharedArea(mask.box, maskOf(outer).box) === 0) return false;
  return area(subtract(mask, maskOf(outer))) < area(mask) / 2;
}

/** Whether keeping both would mark one thing twice. One thing can lie inside another only if their classes differ. */
export function markSameThing(a: LabelObject, b: LabelObject): boolean {
  if (a.mask === null || b.mask === null) {
    const [first, second] = [a, b].map(extent);
    const shared = sharedArea(first, second);
    return shared > (boxArea(first) + boxArea(second) - shared) / 2;
  }
  const inside = [isMostlyInside(a.mask, b.mask), isMostlyInside(b.mask, a.mask)];
  return a.class_id === b.class_id ? inside.includes(true) : !inside.includes(false);
}
