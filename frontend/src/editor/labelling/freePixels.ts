/** Which pixels new work may take. */
import { isGuess, type LabelObject, type Labels } from "../document/labels";
import { boxesMeet, type Size, wholeImage } from "../geometry";
import { type Mask, subtract, unionOf } from "../mask/mask";
import { maskOf, maskOrEmpty } from "../mask/rle";
import { rectangle } from "../mask/shapes";

export const NO_ROOM = "Those pixels belong to a locked object, or U keeps you to unlabelled ones.";

/**
 * The shape without the pixels of locked objects or, with `avoidsLabels`, of any label. A guess is no label.
 * The object that the shape is for keeps the pixels that it has.
 */
export function freePart(shape: Mask, labels: Labels, avoidsLabels: boolean, own?: LabelObject): Mask {
  const isInTheWay = (other: LabelObject) =>
    (avoidsLabels ? !isGuess(other) : other.locked) &&
    other.id !== own?.id &&
    other.mask !== null &&
    boxesMeet(maskOf(other.mask).box, shape.box);
  const taken = labels.objects.filter(isInTheWay).map(({ mask }) => maskOf(mask!));
  if (avoidsLabels && labels.ignore) taken.push(maskOf(labels.ignore));
  if (taken.length === 0) return shape;
  return subtract(shape, subtract(unionOf(taken), maskOrEmpty(own?.mask)));
}

/** Only the last is kept: the versions that undo holds would otherwise each keep theirs. */
let lastGaps: { objects: WeakRef<readonly LabelObject[]>; gaps: Mask } | null = null;

/** The pixels that are neither in a mask nor ignored. `objects` must be a new array whenever the labels change. */
export function gapsOf({
  objects,
  labels,
  image,
}: {
  objects: readonly LabelObject[];
  labels: Labels;
  image: Size;
}): Mask {
  if (lastGaps?.objects.deref() !== objects) {
    const covered = unionOf([labels.ignore, ...objects.map(({ mask }) => mask)].map(maskOrEmpty));
    lastGaps = { objects: new WeakRef(objects), gaps: subtract(rectangle(wholeImage(image)), covered) };
  }
  return lastGaps.gaps;
}
