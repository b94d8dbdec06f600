import type { LabelDocument } from "../document/document";
import { passes } from "../document/filter";
import { extent, type LabelObject, type Labels, type Point } from "../document/labels";
import { type Box, boxArea, boxContains, distance } from "../geometry";
import { contains } from "../mask/mask";
import { maskOf } from "../mask/rle";
import { POINT_RADIUS, type Pointer } from "../pointer";
import { Store } from "../store";
import type { Workbench } from "../workbench/workbench";

/** None of it is saved: hiding an object changes only what this screen shows. */
interface SelectionState {
  /** Of the one object that the tools work on. */
  readonly selectedId: string | null;
  /** The ids of several that are selected together, when the tools have none. */
  readonly group: ReadonlySet<string>;
  readonly hidden: ReadonlySet<string>;
}

const NONE: ReadonlySet<string> = new Set();

function nearPoint({ points }: LabelObject, { at, scale }: Pointer): Point | undefined {
  return points.findLast(([x, y]) => distance({ x, y }, at) * scale <= POINT_RADIUS);
}

export function smallest(objects: readonly LabelObject[]): LabelObject | undefined {
  const size = (object: LabelObject) => boxArea(extent(object));
  return objects.toSorted((a, b) => size(b) - size(a)).at(-1);
}

/**
 * Which of an image's objects are in sight, and which are selected. An action finds its objects through `selected`,
 * `selection` or `visibleObjects`, which are also what is drawn, so none can land on something out of sight.
 */
export class Selection extends Store<SelectionState> {
  private listed: { for: unknown; objects: readonly LabelObject[] } = { for: null, objects: [] };

  constructor(
    readonly document: LabelDocument,
    readonly bench: Workbench,
  ) {
    super({ selectedId: null, group: NONE, hidden: NONE });
  }

  get labels(): Labels {
    return this.document.labels;
  }

  /** All but the guesses that the filter leaves out. */
  get objects(): readonly LabelObject[] {
    const { state } = this.document;
    if (this.listed.for !== state) {
      const objects = state.labels.objects.filter((object) => passes(object, state.filter));
      this.listed = { for: state, objects };
    }
    return this.listed.objects;
  }

  get visibleObjects(): readonly LabelObject[] {
    const hidesAny = this.bench.state.masksHidden || this.state.hidden.size > 0;
    return hidesAny ? this.objects.filter(({ id }) => !this.isHidden(id)) : this.objects;
  }

  get selected(): LabelObject | undefined {
    const { selectedId } = this.state;
    if (selectedId === null || this.isHidden(selectedId)) return undefined;
    return this.objects.find(({ id }) => id === selectedId);
  }

  /** The selected object or the group, from the bottom up. */
  get selection(): readonly LabelObject[] {
    return this.visibleObjects.filter(({ id }) => this.isSelected(id));
  }

  /** Once its mask is confirmed, an object's box has no more say. */
  get selectedBox(): Box | null {
    const { selected } = this;
    return selected && selected.state !== "confirmed" ? selected.box : null;
  }

  isSelected(id: string): boolean {
    return id === this.state.selectedId || this.state.group.has(id);
  }

  isHidden(id: string): boolean {
    return this.bench.state.masksHidden || this.state.hidden.has(id);
  }

  /** The smallest object there, so that one inside another can be reached. */
  objectAt(pointer: Pointer, among = this.visibleObjects): LabelObject | undefined {
    const isHit = (object: LabelObject) => {
      if (object.mask) return contains(maskOf(object.mask), pointer.at);
      return object.box ? boxContains(object.box, pointer.at) : nearPoint(object, pointer) !== undefined;
    };
    return smallest(among.filter(isHit));
  }

  /** The selected object's point under the pointer. */
  pointAt(pointer: Pointer): Point | undefined {
    return this.selected && nearPoint(this.selected, pointer);
  }

  select(selectedId: string | null): void {
    this.set({ selectedId, group: NONE });
  }

  selectAll(objects: readonly LabelObject[]): void {
    const group = new Set(objects.map(({ id }) => id));
    if (group.size > 1) this.set({ selectedId: null, group });
    else this.select(objects.at(0)?.id ?? null);
  }

  /** Adds the object to the selection, or takes it out. */
  toggleSelected(object: LabelObject | undefined): void {
    if (!object) return;
    const others = this.selection.filter(({ id }) => id !== object.id);
    this.selectAll(this.isSelected(object.id) ? others : [...others, object]);
  }

  hide(objects: readonly LabelObject[]): void {
    this.set({ hidden: new Set([...this.state.hidden, ...objects.map(({ id }) => id)]) });
  }

  reveal(id: string): void {
    if (this.bench.state.masksHidden) this.bench.set({ masksHidden: false });
    const hidden = new Set(this.state.hidden);
    if (hidden.delete(id)) this.set({ hidden });
  }

  revealAll(): void {
    this.set({ hidden: NONE });
    this.bench.set({ masksHidden: false });
  }
}
