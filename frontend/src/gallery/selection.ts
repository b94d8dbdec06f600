export interface Selection {
  ids: ReadonlySet<number>;
  /** Every image that matches the filters, loaded or not. */
  everything: boolean;
  /** The last image toggled: where a Shift-click's range begins. */
  anchor: number | null;
}

export const NOTHING: Selection = { ids: new Set(), everything: false, anchor: null };

/** `shown` is the ids of the loaded images, in order. */
export function toggled(selection: Selection, shown: number[], id: number, asRange: boolean): Selection {
  const ids = new Set(selection.everything ? shown : selection.ids);
  const end = shown.indexOf(id);
  const anchor = asRange && selection.anchor !== null ? shown.indexOf(selection.anchor) : -1;
  const range = anchor < 0 ? [id] : shown.slice(Math.min(anchor, end), Math.max(anchor, end) + 1);
  const adding = !ids.has(id);
  for (const each of range) {
    if (adding) ids.add(each);
    else ids.delete(each);
  }
  return { ids, everything: false, anchor: id };
}
