import { applyAreaChanges, type AreaChanges, areaChangesSince } from "./areaChanges";
import { isGuess, type LabelObject, type Labels, NO_MASK } from "./labels";
import { type Move, movesSince, restacked } from "./stacking";

/** What one person did to an image, in a form that can be laid over whatever others have done since. */
export interface Changes extends AreaChanges {
  readonly objects: readonly ObjectChange[];
  readonly tags?: readonly TagChange[];
  readonly moves?: readonly Move[];
  /** Absent where the person's work says nothing about it. */
  readonly complete?: boolean;
  /** Where they finished the image: fingerprints of the versions of it that they had seen. */
  readonly judged?: readonly string[];
}

interface ObjectChange {
  readonly id: string;
  /** Null where it was deleted. */
  readonly object: LabelObject | null;
  /** Fingerprints of the versions that the person has seen. Any other version is someone else's work. */
  readonly seen: readonly string[];
  /** The class of each of those versions, by which a change of class is told from a change of shape. */
  readonly classes?: readonly (number | null)[];
}

/** What an object carries beside its class and shape. Each merges by itself, and is in no fingerprint. */
const TAGS = ["locked", "track"] as const;
type TagChange = Pick<LabelObject, "id" | (typeof TAGS)[number]>;

export interface Clashes {
  /** Objects of which both sides changed the same thing. The person's version was kept. */
  readonly overwritten: number;
  /** Objects that the person deleted, and that stay because they had changed. */
  readonly spared: number;
  /** The person finished the image without having seen all that is on it. */
  readonly isFinishRefused: boolean;
}

export interface Merged {
  readonly labels: Labels;
  readonly clashes: Clashes;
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

/** The object without a model's suggestion, which is nobody's work. */
function personsPart(object: LabelObject | undefined): LabelObject | undefined {
  if (object?.state !== "suggested") return object;
  if (isGuess(object)) return undefined;
  return object.origin === null ? { ...object, ...NO_MASK } : object;
}

export function isSameWork(a: LabelObject | undefined, b: LabelObject | undefined): boolean {
  return fingerprint(personsPart(a)) === fingerprint(personsPart(b));
}

function fingerprintOfWork({ objects }: Labels): string {
  const prints = objects.flatMap((object) => personsPart(object) ?? []).map(fingerprint);
  return hash(prints.sort().join());
}

function differingTags(a: LabelObject, b: LabelObject) {
  return TAGS.filter((tag) => (a[tag] || null) !== (b[tag] || null));
}

function tagChanges(before: readonly ReadonlyMap<string, LabelObject>[], mine: Labels): TagChange[] {
  return before.flatMap((version) =>
    mine.objects.flatMap((object) => {
      const earlier = version.get(object.id) ?? object;
      if (earlier === object) return [];
      return differingTags(earlier, object).map((tag) => ({ id: object.id, [tag]: object[tag] ?? null }));
    }),
  );
}

export function byId(labels: Labels): Map<string, LabelObject> {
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
    if (seen.every((print) => print === fingerprint(object))) continue;
    const classes = before.map((version) => version.get(id)?.class_id ?? null);
    objects.push({ id, object: object ?? null, seen, classes });
  }
  const tags = tagChanges(before, mine);
  const moves = movesSince(ancestors, mine);
  const changes = {
    objects,
    ...(tags.length > 0 && { tags }),
    ...(moves.length > 0 && { moves }),
    ...areaChangesSince(ancestors, mine),
  };
  const isFlipped = ancestors.some(({ complete }) => complete !== mine.complete);
  if (mine.complete)
    return isFlipped ? { ...changes, complete: true, judged: ancestors.map(fingerprintOfWork) } : changes;
  // Work on an unfinished image says that it is unfinished, to anyone who finishes it without seeing that work.
  const isAtWork = objects.some(({ id }) =>
    before.some((version) => !isSameWork(version.get(id), now.get(id))),
  );
  return isFlipped || isAtWork ? { ...changes, complete: false } : changes;
}

export function isUnchanged({ objects, ...others }: Changes): boolean {
  return objects.length === 0 && Object.keys(others).length === 0;
}

/**
 * Lays a person's changes over the server's version. An object's class and its shape merge separately, and where
 * both sides changed the same one, the person's is kept (the other stays in the history). But neither a deletion
 * nor a finish passes over work that they have not seen.
 */
export function applyChanges(changes: Changes, theirs: Labels): Merged {
  const objects = byId(theirs);
  let [overwritten, spared] = [0, 0];
  for (const change of changes.objects) {
    const { id, object, seen } = change;
    const other = objects.get(id);
    const isNews = !isAmong(other, seen) && fingerprint(other) !== fingerprint(object ?? undefined);
    if (object === null) {
      if (isNews) spared++;
      else objects.delete(id);
    } else {
      const merged = isNews && other ? mergeObject(change, object, other) : { object, isClash: isNews };
      const theirTags = other ? differingTags(merged.object, other).map((tag) => [tag, other[tag]]) : [];
      objects.set(
        id,
        theirTags.length > 0 ? { ...merged.object, ...Object.fromEntries(theirTags) } : merged.object,
      );
      if (merged.isClash) overwritten++;
    }
  }
  for (const tag of changes.tags ?? []) {
    const object = objects.get(tag.id);
    if (object) objects.set(tag.id, { ...object, ...tag });
  }
  const isFinishRefused = !theirs.complete && changes.judged?.includes(fingerprintOfWork(theirs)) === false;
  const complete = !isFinishRefused && (changes.complete ?? theirs.complete);
  return {
    labels: {
      complete,
      ...applyAreaChanges(changes, theirs),
      objects: restacked(objects, changes.moves ?? []),
    },
    clashes: { overwritten, spared, isFinishRefused },
  };
}

/** Whether the object is one of those versions, give or take a model's suggestion. */
function isAmong(object: LabelObject | undefined, prints: readonly string[]): boolean {
  if (object && isGuess(object)) return true;
  return prints.includes(fingerprint(object)) || prints.includes(fingerprint(personsPart(object)));
}

function mergeObject({ seen, classes = [] }: ObjectChange, mine: LabelObject, theirs: LabelObject) {
  const inEachClass = (object: LabelObject) => seen.map((_, i) => ({ ...object, class_id: classes[i] ?? 0 }));
  const setsShape = inEachClass(mine).some((version, i) => fingerprint(version) !== seen[i]);
  const setsClass = seen.some((_, i) => classes[i] !== mine.class_id);
  const losesShape =
    !inEachClass(theirs).some((version) => isAmong(version, seen)) &&
    fingerprint({ ...theirs, class_id: mine.class_id }) !== fingerprint(mine);
  const losesClass = !classes.includes(theirs.class_id) && theirs.class_id !== mine.class_id;
  return {
    object: { ...(setsShape ? mine : theirs), class_id: (setsClass ? mine : theirs).class_id },
    isClash: (setsShape && losesShape) || (setsClass && losesClass),
  };
}

/** `theirs`, reusing the objects of `known` that are equal, so that identity still means "unchanged". */
export function sharingObjects<T extends Labels>(theirs: T, known: Labels): T {
  const mine = byId(known);
  const objects = theirs.objects.map((object) => {
    const own = mine.get(object.id);
    const isSame = own && fingerprint(own) === fingerprint(object) && differingTags(own, object).length === 0;
    return isSame ? own : object;
  });
  return { ...theirs, objects };
}
