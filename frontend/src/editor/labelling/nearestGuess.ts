import { extent, isGuess, type LabelObject } from "../document/labels";
import { clamp, type Position } from "../geometry";
import { forEachSpan } from "../mask/mask";
import { maskOf } from "../mask/rle";

/** Any other object must be this many times as far away. */
const CLEAR_LEAD = 2;

function distanceTo({ mask }: LabelObject, at: Position): number {
  let least = Infinity;
  forEachSpan(maskOf(mask!), (x, top, bottom) => {
    least = Math.min(least, (x + 0.5 - at.x) ** 2 + (clamp(at.y, top, bottom) - at.y) ** 2);
  });
  return Math.sqrt(least);
}

/** The guess that a place must be a missed part of: within half of its size, and clearly nearer than any other mask. */
export function guessBeside(objects: readonly LabelObject[], at: Position): LabelObject | undefined {
  const [nearest, next] = objects
    .filter(({ mask }) => mask)
    .map((object) => ({ object, away: distanceTo(object, at) }))
    .sort((a, b) => a.away - b.away);
  if (!nearest || !isGuess(nearest.object) || (next && next.away < CLEAR_LEAD * nearest.away))
    return undefined;
  const [x0, y0, x1, y1] = extent(nearest.object);
  return nearest.away <= Math.max(x1 - x0, y1 - y0) / 2 ? nearest.object : undefined;
}
