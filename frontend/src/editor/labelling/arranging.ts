/** Edits of the selection that leave its masks as they are. Each is one undo step. */
import { withObjects } from "../document/labels";
import { confirmed } from "../document/provenance";
import type { Labeller } from "./labeller";

export function restack(labeller: Labeller, to: "back" | "front"): void {
  const { labels } = labeller;
  const moved = new Set(labeller.editableSelection());
  const others = labels.objects.filter((object) => !moved.has(object));
  const objects = to === "back" ? [...moved, ...others] : [...others, ...moved];
  if (objects.some((object, i) => object !== labels.objects[i])) labeller.commit({ ...labels, objects });
}

/** Unlocks the selection if all of it is locked. Locking confirms a suggestion, and ends the work on it. */
export function toggleLock(labeller: Labeller): void {
  const masked = labeller.selection.filter((object) => object.mask && labeller.isSettled(object));
  if (masked.length === 0) return labeller.bench.tell("Select an object that has a mask, to lock it.");
  const locked = masked.some((object) => !object.locked);
  const changed = masked.map((object) => ({ ...confirmed(object), locked }));
  labeller.commit(withObjects(labeller.labels, changed));
  if (locked) labeller.select(null);
}
