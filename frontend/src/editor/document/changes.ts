import { isGuess, type LabelObject, type Labels } from "./labels";

/** What one person did to an image, in a form that can be laid over whatever others have done since. */
export interface Changes {
  readonly objects: readonly ObjectChange[];
  /** Absent where the person left it alone. */
  readonly complete?: boolean;
}

interface ObjectChange {
  readonly id: string;
  /** Null where it was deleted. */
  readonly object: LabelObject | null;
  /** Fingerprints of the versions that the person has seen. Any other version is someone else's work. */
  readonly seen: readonly string[];
}

export interface Merged {
  readonly labels: Labels;
  /** The number of objects that both sides changed. */
  readonly clashes: number;
}

const ABSENT = "";
const fingerprints = new WeakMap<LabelObject, string>();

/** Two 32-bit multiplicative hashes. Drafts store them, so a change here needs a new draft format. */
function hash(text: string): string {
  let first = 0x811c9dc5;
  let second = 0x9e3779b9;
  for (let i = 0; i < text.length; i++) {
    first = Math.imul(first ^ text.charCodeAt(i), 0x01000193);
    second = Math.imul((second >>> 13) ^ second ^ text.charCodeAt(i), 0x5bd1e995);
  }
  return `${(first >>> 0).toString(36)}.${(second >>> 0).toString(36)}`;
}

function fingerprint(object: LabelObject | undefined): string {
  if (object === undefined) return ABSENT;
  const { class_id, box, points, mask, state, origin, model } = object;
  const print =
    fingerprints.get(object) ??
    hash(JSON.stringify([class_id, box, points, mask?.counts, state, origin, model]));
  fingerprints.set(object, print);
  return print;
}

function byId(labels: Labels): Map<string, LabelObject> {
  return new Map(labels.objects.map((object) => [object.id, object]));
}

/**
 * How `mine` differs from the versions that it grew out of: the last one that the server acknowledged, and one
 * that was sent and may or may not have arrived.
 */
export function changesSince(ancestors: readonly Labels[], mine: Labels): Changes {
  const now = byId(mine);
  const before = ancestors.map(byId);
  const objects: ObjectChange[] = [];
  for (const id of new Set([now, ...before].flatMap((version) => [...version.keys()]))) {
    const object = now.get(id);
    if (before.every((version) => version.get(id) === object)) continue;
    const seen = before.map((version) => fingerprint(version.get(id)));
    if (seen.some((print) => print !== fingerprint(object)))
      objects.push({ id, object: object ?? null, seen });
  }
  return ancestors.every(({ complete }) => complete === mine.complete)
    ? { objects }
    : { objects, complete: mine.complete };
}

export function isUnchanged({ objects, complete }: Changes): boolean {
  return objects.length === 0 && complete === undefined;
}

/**
 * Lays a person's changes over the server's version. Where both changed one object the person's version is
 * kept (the other stays in the history), except that a deletion never removes work that they have not seen.
 */
export function applyChanges(changes: Changes, theirs: Labels): Merged {
  const objects = byId(theirs);
  let clashes = 0;
  for (const { id, object, seen } of changes.objects) {
    const other = objects.get(id);
    const print = fingerprint(other);
    const clash =
      !seen.includes(print) && print !== fingerprint(object ?? undefined) && !isOnlyPrelabelled(other, seen);
    if (clash) clashes++;
    if (object !== null) objects.set(id, object);
    else if (!clash) objects.delete(id);
  }
  const complete = changes.complete ?? theirs.complete;
  return { labels: { complete, ignore: theirs.ignore, objects: [...objects.values()] }, clashes };
}

/** Whether the unseen version differs by a model's suggestion alone, which is nobody's work. */
function isOnlyPrelabelled(other: LabelObject | undefined, seen: readonly string[]): boolean {
  if (other?.state !== "suggested") return false;
  return isGuess(other) || seen.includes(fingerprint({ ...other, mask: null, state: null, model: null }));
}

/** `theirs`, reusing the objects of `known` that are equal, so that identity still means "unchanged". */
export function sharingObjects<T extends Labels>(theirs: T, known: Labels): T {
  const mine = byId(known);
  const objects = theirs.objects.map((object) => {
    const own = mine.get(object.id);
    return own !== undefined && fingerprint(own) === fingerprint(object) ? own : object;
  });
  return { ...theirs, objects };
}
