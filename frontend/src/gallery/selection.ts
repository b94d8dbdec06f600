import type { Schemas } from "../api/client";

type Shown = {
  image: Pick<Schemas["ImageSummary"], "id" | "overlay_version">;
  sequence: Pick<Schemas["SequenceSummary"], "id" | "version"> | null;
};
type Versions = Schemas["CardVersions"];
export type CardKey = `${keyof Versions}/${string}`;

export interface Selection {
  /** Each card, and the version of its labels when it was selected. An action reaches no others. */
  seen: ReadonlyMap<CardKey, number>;
  /** The last card toggled: where a Shift-click's range begins. */
  anchor: CardKey | null;
}

export const NOTHING: Selection = { seen: new Map(), anchor: null };

export const keyOf = ({ image, sequence }: Shown): CardKey =>
  sequence ? `sequences/${sequence.id}` : `images/${image.id}`;

const versionOf = ({ image, sequence }: Shown) => sequence?.version ?? image.overlay_version;

/** `shown` is the loaded cards, in order. */
export function toggled(selection: Selection, shown: Shown[], key: CardKey, asRange: boolean): Selection {
  const placeOf = (wanted: CardKey | null) => shown.findIndex((card) => keyOf(card) === wanted);
  const end = placeOf(key);
  const anchor = asRange ? placeOf(selection.anchor) : -1;
  const start = anchor < 0 ? end : anchor;
  const seen = new Map(selection.seen);
  for (const card of shown.slice(Math.min(start, end), Math.max(start, end) + 1)) {
    if (selection.seen.has(key)) seen.delete(keyOf(card));
    else seen.set(keyOf(card), versionOf(card));
  }
  return { seen, anchor: key };
}

/** Every card of `versions`. One that is loaded counts as it is shown, which may be older. */
export function allOf(versions: Versions, shown: Shown[]): Selection {
  const seen = new Map<CardKey, number>();
  for (const kind of ["images", "sequences"] as const)
    for (const [id, version] of Object.entries(versions[kind])) seen.set(`${kind}/${id}`, version);
  for (const card of shown) if (seen.has(keyOf(card))) seen.set(keyOf(card), versionOf(card));
  return { seen, anchor: null };
}

/** As a bulk action takes them. */
export function versionsOf(seen: Selection["seen"]): Versions {
  const versions: Versions = { images: {}, sequences: {} };
  for (const [key, version] of seen) {
    const [kind, id] = key.split("/") as [keyof Versions, string];
    versions[kind][id] = version;
  }
  return versions;
}
