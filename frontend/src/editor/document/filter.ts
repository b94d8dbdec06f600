import { areaOf, isGuess, type LabelObject } from "./labels";

/** Which of a model's guesses count. The others are not shown, and go when the image is finished or left. */
export interface GuessFilter {
  readonly leastScore: number;
  readonly leastArea: number;
  readonly mostArea: number;
}

export const NO_FILTER: GuessFilter = { leastScore: 0, leastArea: 0, mostArea: Infinity };

export function passes(object: LabelObject, filter: GuessFilter): boolean {
  if (filter === NO_FILTER || !isGuess(object)) return true;
  const area = areaOf(object);
  return (object.score ?? 1) >= filter.leastScore && area >= filter.leastArea && area <= filter.mostArea;
}
