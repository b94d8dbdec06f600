import type { FrameState } from "./requests";

export const SUGGESTED = 1;
export const CONFIRMED = 2;
const FLAGS: Record<FrameState, number> = { empty: 0, suggested: SUGGESTED, confirmed: CONFIRMED };

/** For each column of pixels, the states of the frames in it. One frame among 20,000 still gets a column. */
export function stripColumns(states: readonly FrameState[], width: number): Uint8Array {
  const columns = new Uint8Array(width);
  const edge = (index: number) => Math.floor((index * width) / states.length);
  states.forEach((state, index) => {
    const end = Math.max(edge(index + 1), edge(index) + 1);
    for (let x = edge(index); x < end; x++) columns[x] |= FLAGS[state];
  });
  return columns;
}
