/** Every way that a mask changes. The gate and the exports rely on `origin` and `model` being true. */
import type { Size } from "../geometry";
import { contains, isEmpty, type Mask } from "../mask/mask";
import { encode, type Rle } from "../mask/rle";
import { type LabelObject, NO_MASK } from "./labels";

export interface ModelMask {
  readonly mask: Rle;
  readonly model: string;
  readonly score: number;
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

/** The result of the brush, the eraser or a polygon. It is a person's work, so it needs no confirming. */
export function editedByHand(object: LabelObject, mask: Mask, image: Size): LabelObject {
  if (isEmpty(mask)) return { ...object, ...NO_MASK, points: [] };
  const rle = encode(mask, image);
  if (rle.counts === object.mask?.counts) return object;
  return {
    ...object,
    // A click that the new mask contradicts would mislead training and the next correction.
    points: object.points.filter(([x, y, positive]) => contains(mask, { x, y }) === (positive === 1)),
    mask: rle,
    state: "confirmed",
    origin: object.mask === null || object.origin === "drawn" ? "drawn" : "corrected",
    score: null,
  };
}
