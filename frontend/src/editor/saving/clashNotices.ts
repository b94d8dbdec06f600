import { plural } from "../../components/format";
import type { Clashes } from "../document/changes";

/** What the person is told when their work has met someone else's. */
export function describeClashes({ overwritten, spared, isFinishRefused }: Clashes): string[] {
  return [
    overwritten > 0 &&
      `Someone else changed ${plural(overwritten, "object")} that you also changed. Your edits were kept, and their version is in the history.`,
    spared > 0 &&
      `Your deletion of ${plural(spared, "object")} was not applied, because someone else had just made changes there.`,
    isFinishRefused &&
      "It was not finished, because someone else has changed its labels since you saw them. Look at it again.",
  ].filter((text) => text !== false);
}

export function describeReplaced(objects: number): string {
  return `Someone else has changed or deleted ${plural(objects, "object")} that you worked on. Your version is in the history.`;
}
