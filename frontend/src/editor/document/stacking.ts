/** The order of an image's objects, in which later ones lie on top, as something that two people can change. */
import type { LabelObject, Labels } from "./labels";

/** Objects that were moved to the bottom, to the top, or just onto one that stayed in its place. */
export interface Move {
  readonly ids: readonly string[];
  readonly to: "bottom" | "top" | { readonly onto: string };
}

/** The places in `ranks` of a longest rising subsequence. */
function longestRise(ranks: readonly number[]): Set<number> {
  const ends: number[] = [];
  const previous = ranks.map((rank, place) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ranks[ends[middle]] < rank) low = middle + 1;
      else high = middle;
    }
    ends[low] = place;
    return low > 0 ? ends[low - 1] : -1;
  });
  const rise = new Set<number>();
  for (let place = ends.at(-1) ?? -1; place >= 0; place = previous[place]) rise.add(place);
  return rise;
}

/** The fewest objects that must have moved. A new one belongs on top. */
function movedSince({ objects: before }: Labels, objects: readonly LabelObject[]): LabelObject[] {
  if (objects.every(({ id }, place) => place >= before.length || id === before[place].id)) return [];
  const places = new Map(before.map(({ id }, place) => [id, place]));
  const stayed = longestRise(objects.map(({ id }, place) => places.get(id) ?? before.length + place));
  return objects.filter((_, place) => !stayed.has(place));
}

export function movesSince(ancestors: readonly Labels[], { objects }: Labels): Move[] {
  const moved = new Set(ancestors.flatMap((ancestor) => movedSince(ancestor, objects)));
  const moves: Move[] = [];
  let ids: string[] = [];
  let to: Move["to"] = "bottom";
  for (const object of moved.size > 0 ? objects : []) {
    if (moved.has(object)) {
      ids.push(object.id);
    } else {
      if (ids.length > 0) moves.push({ ids, to });
      [ids, to] = [[], { onto: object.id }];
    }
  }
  return ids.length > 0 ? [...moves, { ids, to: "top" }] : moves;
}

/** Those whose support has been deleted go to the top. */
export function restacked(objects: ReadonlyMap<string, LabelObject>, moves: readonly Move[]): LabelObject[] {
  const moved = new Set(moves.flatMap(({ ids }) => ids));
  const [bottom, top, onto] = [[] as string[], [] as string[], new Map<string, readonly string[]>()];
  for (const { ids, to } of moves) {
    if (typeof to === "object" && objects.has(to.onto)) onto.set(to.onto, ids);
    else for (const id of ids) (to === "bottom" ? bottom : top).push(id);
  }
  const middle = [...objects.keys()].flatMap((id) => (moved.has(id) ? [] : [id, ...(onto.get(id) ?? [])]));
  return [...bottom, ...middle, ...top].flatMap((id) => objects.get(id) ?? []);
}
