import type { Schemas } from "../api/client";

type Shown = Pick<Schemas["ImageSummary"], "id" | "overlay_version">;

export interface Selection {
  /** Each image's id, and the version of its labels when it was selected. An action reaches no others. */
  seen: ReadonlyMap<number, number>;
  /** The last image toggled: where a Shift-click's range begins. */
  anchor: number | null;
}

export const NOTHING: Selection = { seen: new Map(), anchor: null };

/** `shown` is the loaded images, in order. */
export function toggled(selection: Selection, shown: Shown[], id: number, asRange: boolean): Selection {
  const placeOf = (wanted: number | null) => shown.findIndex((image) => image.id === wanted);
  const end = placeOf(id);
  const anchor = asRange ? placeOf(selection.anchor) : -1;
  const start = anchor < 0 ? end : anchor;
  const seen = new Map(selection.seen);
  for (const image of shown.slice(Math.min(start, end), Math.max(start, end) + 1)) {
    if (selection.seen.has(id)) seen.delete(image.id);
    else seen.set(image.id, image.overlay_version);
  }
  return { seen, anchor: id };
}

/** Every image of `versions`. One that is loaded counts as it is shown, which may be older. */
export function allOf(versions: Record<string, number>, shown: Shown[]): Selection {
  const seen = new Map(Object.entries(versions).map(([id, version]) => [Number(id), version]));
  for (const { id, overlay_version } of shown) if (seen.has(id)) seen.set(id, overlay_version);
  return { seen, anchor: null };
}
