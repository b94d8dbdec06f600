import type { Project } from "../projects/queries";

/** An image's states, from the most finished to the least. */
export const STATES = {
  accepted: { label: "Accepted", colour: "green" },
  complete: { label: "Finished", colour: "brand" },
  rejected: { label: "Sent back", colour: "red" },
  started: { label: "Started", colour: "blue" },
  suggested: { label: "Suggested", colour: "violet" },
  unlabelled: { label: "Untouched", colour: "gray" },
} as const;

export type ImageState = keyof typeof STATES;

export const ALL_STATES = Object.keys(STATES) as ImageState[];

export function finishedCount({ counts }: Project): number {
  return counts.complete + counts.accepted;
}
