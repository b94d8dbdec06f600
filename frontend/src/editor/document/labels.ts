import type { Box } from "../geometry";
import { area } from "../mask/mask";
import { maskOf, type Rle } from "../mask/rle";

/** `[x, y, 1]` is part of the object, and `[x, y, 0]` is not. */
export type Point = readonly [number, number, number];

export interface LabelObject {
  readonly id: string;
  readonly class_id: number;
  readonly box: Box | null;
  readonly points: readonly Point[];
  readonly mask: Rle | null;
  readonly state: "confirmed" | "suggested" | null;
  readonly origin: "drawn" | "imported" | "corrected" | "accepted" | null;
  readonly model: string | null;
  readonly score: number | null;
  /** Objects with one track, on frames of one sequence, are one thing. */
  readonly track?: string | null;
  /** No edit changes it, and no new mask takes its pixels. */
  readonly locked?: boolean | null;
}

/** What is marked on one image. Immutable: an unchanged object keeps its identity from one version to the next. */
export interface Labels {
  readonly complete: boolean;
  readonly ignore: Rle | null;
  /** Rectangles in which every object is marked. */
  readonly regions: readonly Box[];
  /** Later ones lie on top. */
  readonly objects: readonly LabelObject[];
}

export interface Annotation extends Labels {
  readonly revision: number;
  /** Objects whose class is in the trash. The server keeps them whether or not a save names them. */
  readonly orphans: readonly LabelObject[];
}

/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join("");
}

export const NO_MASK = { mask: null, state: null, origin: null, model: null, score: null } as const;

export function newObject(classId: number): LabelObject {
  return { id: newId(), class_id: classId, box: null, points: [], ...NO_MASK };
}

/** Whether a person has said where the object is. Negative points alone do not. */
export function hasPrompt({ box, points }: LabelObject): boolean {
  return box !== null || points.some(([, , positive]) => positive === 1);
}

/** Whether the object is a model's guess and nothing more. */
export function isGuess(object: LabelObject): boolean {
  return object.state === "suggested" && !object.locked && object.box === null && object.points.length === 0;
}

/** The box round the object's mask or, with none, its prompt. */
export function extent({ mask, box, points }: LabelObject): Box {
  if (mask) return maskOf(mask).box;
  return box ?? [points[0][0], points[0][1], points[0][0] + 1, points[0][1] + 1];
}

/** In pixels; 0 with no mask. */
export function areaOf({ mask }: LabelObject): number {
  return mask ? area(maskOf(mask)) : 0;
}

/** Each replaces the object of the same id, or is added on top. One left with no mask and no prompt is removed. */
export function withObjects(labels: Labels, changed: readonly LabelObject[]): Labels {
  const waiting = new Map(changed.map((object) => [object.id, object]));
  const kept = labels.objects.map((object) => {
    const replacement = waiting.get(object.id);
    if (replacement) waiting.delete(object.id);
    return replacement ?? object;
  });
  const objects = [...kept, ...waiting.values()].filter(
    (object) => object.mask !== null || hasPrompt(object),
  );
  return { ...labels, objects };
}

export function withObject(labels: Labels, object: LabelObject): Labels {
  return withObjects(labels, [object]);
}

export function without(labels: Labels, unwanted: (object: LabelObject) => boolean): Labels {
  return { ...labels, objects: labels.objects.filter((object) => !unwanted(object)) };
}
