/** Every way that a mask changes. The gate and the exports rely on `origin` and `model` being true. */
import type { Size } from "../geometry";
import { contains, isEmpty, type Mask } from "../mask/mask";
import { encode, maskOf, type Rle } from "../mask/rle";
import { type LabelObject, NO_MASK, type Point } from "./labels";

export interface ModelMask {
  readonly mask: Rle;
  readonly model: string;
  readonly score: number;
}

/** A click that the mask contradicts would mislead training and the next correction. */
function pointsObeyedBy(mask: Mask, { points }: LabelObject): Point[] {
  return points.filter(([x, y, positive]) => contains(mask, { x, y }) === (positive === 1));
}

export function confirmed(object: LabelObject): LabelObject {
  if (object.state !== "suggested") return object;
  return { ...object, state: "confirmed", origin: object.origin ?? "accepted" };
}

/** A model's answer to the object's own box or points. */
export function suggested(object: LabelObject, answer: ModelMask): LabelObject {
  return { ...object, ...answer, state: "suggested", origin: null };
}

/** A model's answer to a click on the existing mask. A confirmed mask stays a label while it is corrected. */
export function correctedByClick(object: LabelObject, answer: ModelMask): LabelObject {
  return { ...object, ...answer, origin: "corrected" };
}

/** A correction has come to nothing, so its click is taken back. */
export function uncorrected(object: LabelObject): LabelObject {
  return object.mask ? { ...object, points: pointsObeyedBy(maskOf(object.mask), object) } : object;
}

/** The result of the brush, the eraser or a polygon. It is a person's work, so it needs no confirming. */
export function editedByHand(object: LabelObject, mask: Mask, image: Size): LabelObject {
  if (isEmpty(mask)) return { ...object, ...NO_MASK, points: [] };
  const rle = encode(mask, image);
  if (rle.counts === object.mask?.counts) return object;
  return {
    ...object,
    points: pointsObeyedBy(mask, object),
    mask: rle,
    state: "confirmed",
    origin: object.mask === null || object.origin === "drawn" ? "drawn" : "corrected",
    score: null,
  };
}

/** The result of an edit to many masks at once. Nobody has judged each, so a suggestion stays one. */
export function retouched(object: LabelObject, mask: Mask, image: Size): LabelObject {
  const edited = editedByHand(object, mask, image);
  if (edited === object || edited.mask === null || object.state !== "suggested") return edited;
  return { ...edited, state: "suggested", score: object.score };
}
