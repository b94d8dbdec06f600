import type { LabelDocument } from "../document/document";
import { distance, type Position } from "../geometry";
import { polygon } from "../mask/shapes";
import type { Labeller } from "../labelling/labeller";
import { type Pointer, REACH } from "../pointer";
import { Store } from "../store";
import type { Preview, Tool } from "./tool";

interface Outline {
  readonly corners: readonly Position[];
  /** Begun with a negative click, so it cuts a hole. */
  readonly erases: boolean;
}

interface Cancelled {
  readonly outline: Outline;
  readonly selectedId: string | null;
  /** The document's step at the time. Undo reaches the outline once it has taken back all later ones. */
  readonly step: number;
}

interface Outlines {
  readonly open: Outline | null;
  /** Newest last. */
  readonly cancelled: readonly Cancelled[];
}

const LEAST_CORNERS = 3;

/** A click adds a corner and a drag traces. The polygon makes an object, or changes the selected one. */
export class PolygonTool extends Store<Outlines> implements Tool {
  constructor(
    private readonly labeller: Labeller,
    private readonly document: LabelDocument,
  ) {
    super({ open: null, cancelled: [] });
  }

  get preview(): Preview {
    return this.state.open ? { corners: this.state.open.corners } : {};
  }

  get isBusy(): boolean {
    return this.state.open !== null;
  }

  /** Whether cancelling an outline is the last thing that the person did. */
  get canReopen(): boolean {
    return this.state.cancelled.at(-1)?.step === this.document.state.step;
  }

  down(pointer: Pointer): void {
    if (this.closesAt(pointer)) this.finish();
    else if (this.state.open) this.addCorner(pointer, 1);
    else this.set({ open: { corners: [pointer.at], erases: pointer.negative } });
  }

  drag(pointer: Pointer): void {
    this.addCorner(pointer, REACH);
  }

  up(): void {}

  finish(): void {
    if (!this.state.open) return;
    const { corners, erases } = this.state.open;
    if (corners.length < LEAST_CORNERS) return;
    this.set({ open: null });
    const { labeller } = this;
    const shape = polygon(corners, labeller.image);
    const { selected } = labeller;
    const target = selected ?? (erases ? labeller.objectTouching(shape) : labeller.blankObject());
    if (target) labeller.paint(target, shape, erases);
    // The next polygon is then another object.
    if (!selected) labeller.select(null);
  }

  stepBack(): void {
    if (!this.state.open) return;
    const corners = this.state.open.corners.slice(0, -1);
    this.set({ open: corners.length > 0 ? { ...this.state.open, corners } : null });
  }

  /** An outline may be minutes of work, so cancelling it can be undone. */
  cancel(): void {
    const { open: outline, cancelled } = this.state;
    if (!outline || outline.corners.length < LEAST_CORNERS) return this.set({ open: null });
    const { labeller, document } = this;
    const last = { outline, selectedId: labeller.state.selectedId, step: document.state.step };
    this.set({ open: null, cancelled: [...cancelled, last] });
    labeller.bench.tell("The polygon was cancelled. Undo (Ctrl+Z) brings it back.");
  }

  /** Brings back the outline that was cancelled last, with the object that it was to change. */
  reopen(): void {
    const { cancelled } = this.state;
    const { outline, selectedId } = cancelled[cancelled.length - 1];
    this.set({ open: outline, cancelled: cancelled.slice(0, -1) });
    this.labeller.select(selectedId);
    this.labeller.bench.tell(null);
  }

  cursor(pointer: Pointer): string {
    return this.closesAt(pointer) ? "pointer" : "crosshair";
  }

  /** On the first corner, or on the last one again, as in a double click. */
  private closesAt({ at, scale }: Pointer): boolean {
    const corners = this.state.open?.corners ?? [];
    if (corners.length < LEAST_CORNERS) return false;
    return (
      distance(corners[0], at) * scale <= REACH || distance(corners[corners.length - 1], at) * scale <= 2
    );
  }

  private addCorner({ at, scale }: Pointer, leastDistance: number): void {
    if (!this.state.open) return;
    const { corners } = this.state.open;
    if (distance(corners[corners.length - 1], at) * scale < leastDistance) return;
    this.set({ open: { ...this.state.open, corners: [...corners, at] } });
  }
}
