import { count } from "../../components/format";
import { byId, changesSince } from "./changes";
import type { LabelObject, Labels } from "./labels";

const KINDS = ["added", "confirmed", "edited", "given another class", "deleted"] as const;

function kindOfChange(before: LabelObject | undefined, after: LabelObject | null): (typeof KINDS)[number] {
  if (!before) return "added";
  if (!after) return "deleted";
  if (before.state !== "confirmed" && after.state === "confirmed") return "confirmed";
  return before.class_id === after.class_id ? "edited" : "given another class";
}

/** The ids of the objects that differ, and a line such as "2 added, 1 deleted, finished". */
export function compareRevisions(before: Labels, after: Labels): { changed: Set<string>; summary: string } {
  const earlier = byId(before);
  const { objects, tags, moves, ignore, regions } = changesSince([before], after);
  const kinds = objects.map(({ id, object }) => kindOfChange(earlier.get(id), object));
  const parts = KINDS.flatMap((kind) => {
    const { length } = kinds.filter((other) => other === kind);
    return length > 0 ? `${count(length)} ${kind}` : [];
  });
  if (moves) parts.push("reordered");
  if (tags?.some((tag) => "locked" in tag)) parts.push("locks changed");
  if (ignore) parts.push("ignored pixels changed");
  if (regions) parts.push("regions changed");
  if (before.complete !== after.complete) parts.push(after.complete ? "finished" : "reopened");
  return { changed: new Set(objects.map(({ id }) => id)), summary: parts.join(", ") || "no change" };
}
