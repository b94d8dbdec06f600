/** Changes to what an image holds beside its objects: ignored pixels and finished regions. Neither can clash. */
import type { Box } from "../geometry";
import { isEmpty, type Mask, subtract, union, unionOf } from "../mask/mask";
import { encode, maskOf, maskOrEmpty, type Rle } from "../mask/rle";
import type { Labels } from "./labels";

interface Difference<T> {
  readonly added: T;
  readonly removed: T;
}

export interface AreaChanges {
  readonly ignore?: Difference<Rle>;
  readonly regions?: Difference<readonly Box[]>;
}

function encodeLike({ size: [height, width] }: Rle, mask: Mask): Rle {
  return encode(mask, { width, height });
}

/** Each once. */
function boxesBut(boxes: readonly Box[], unwanted: readonly Box[]): Box[] {
  const seen = new Set(unwanted.map(String));
  return boxes.filter((box) => !seen.has(String(box)) && seen.add(String(box)));
}

function ignoreSince(ancestors: readonly Labels[], { ignore }: Labels): AreaChanges {
  const others = ancestors
    .map((version) => version.ignore)
    .filter((other) => other?.counts !== ignore?.counts);
  if (others.length === 0) return {};
  const now = maskOrEmpty(ignore);
  const added = unionOf(others.map((other) => subtract(now, maskOrEmpty(other))));
  const removed = unionOf(others.map((other) => subtract(maskOrEmpty(other), now)));
  const sized = (ignore ?? others[0])!;
  return { ignore: { added: encodeLike(sized, added), removed: encodeLike(sized, removed) } };
}

export function areaChangesSince(ancestors: readonly Labels[], mine: Labels): AreaChanges {
  const added = ancestors.flatMap(({ regions }) => boxesBut(mine.regions, regions));
  const removed = ancestors.flatMap(({ regions }) => boxesBut(regions, mine.regions));
  const regions = added.length + removed.length > 0 ? { regions: { added, removed } } : {};
  return { ...ignoreSince(ancestors, mine), ...regions };
}

function changedIgnore({ added, removed }: Difference<Rle>, theirs: Rle | null): Rle | null {
  const mask = subtract(union(maskOrEmpty(theirs), maskOf(added)), maskOf(removed));
  return isEmpty(mask) ? null : encodeLike(added, mask);
}

export function applyAreaChanges({ ignore, regions }: AreaChanges, theirs: Labels) {
  return {
    ignore: ignore ? changedIgnore(ignore, theirs.ignore) : theirs.ignore,
    regions: regions ? boxesBut([...theirs.regions, ...regions.added], regions.removed) : theirs.regions,
  };
}
