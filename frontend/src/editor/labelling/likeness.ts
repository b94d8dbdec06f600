import { extent, isGuess, type LabelObject } from "../document/labels";
import { markSameThing } from "../document/overlap";
import { type Box, boxesMeet } from "../geometry";
import type { Selection } from "./selection";

/** What a search for look-alikes goes by. */
export interface Likeness {
  readonly classId: number;
  readonly examples: readonly LabelObject[];
  readonly dismissed: readonly LabelObject[];
  readonly view: Box | null;
}

/** The newest are used. Each example costs the model a mask. */
const MOST_EXAMPLES = 8;
const MOST_DISMISSED = 200;

/**
 * The examples are a selected group, or else the selected object and all that the person has marked in its class.
 * Zoomed in, those in view come first, since the model would have to look further for the others.
 */
export function likenessOf(sight: Selection, turnedDown: readonly LabelObject[]): Likeness | null {
  const { selection, visibleObjects, bench } = sight;
  const classId = selection.at(-1)?.class_id ?? bench.classId!;
  const view = bench.camera.partInView;
  const marked =
    selection.length > 1
      ? []
      : visibleObjects.filter((object) => !isGuess(object) && !selection.includes(object));
  // A dot has no size to go by.
  const sized = [...marked, ...selection].filter(
    ({ class_id, mask, box }) => class_id === classId && (mask || box),
  );
  const inView = sized.filter((object) => view && boxesMeet(extent(object), view));
  const examples = (inView.length > 0 ? inView : sized).slice(-MOST_EXAMPLES);
  // One that is back, by undo or because the person marked it after all, was not wrong.
  const dismissed = turnedDown
    .filter(({ class_id }) => class_id === classId)
    .slice(-MOST_DISMISSED)
    .filter((object) => !sight.objects.some((other) => markSameThing(object, other)));
  return examples.length > 0 ? { classId, examples, dismissed, view } : null;
}
