import type { Project } from "../projects/queries";

/** Images with a confirmed mask that are enough for a first model. */
export const FIRST_MASKS = 5;

export function isReadyToTrain({ counts }: Project): boolean {
  return counts.masked >= Math.max(1, Math.min(FIRST_MASKS, counts.images));
}
