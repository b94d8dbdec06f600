import { distance, type Position } from "../geometry";
import { polygon } from "../mask/shapes";
import type { Labeller } from "../sheet/labeller";
import { type Pointer, type Preview, REACH, type Tool } from "./tool";

interface Outline {
  readonly corners: readonly Position[];
  /** Begun with a negative click, so it cuts a hole. */
  readonly erases: boolean;
}

/** A click adds a corner and a drag traces. The polygon makes an object, or changes the selected one. */
export class PolygonTool implements Tool {
  private outline: Outline | null = null;

  constructor(private readonly labeller: Labeller) {}

  get preview(): Preview {
    return this.outline ? { corners: this.outline.corners } : {};
  }

  get isBusy(): boolean {
    return this.outline !== null;
  }

  down(pointer: Pointer): void {
    if (this.closesAt(pointer)) this.finish();
    else if (this.outline) this.addCorner(pointer, 1);
    else this.outline = { corners: [pointer.at], erases: pointer.negative };
  }

  drag(pointer: Pointer): void {
    this.addCorner(pointer, REACH);
  }

  up(): void {}

  finish(): void {
    if (!this.outline) return;
    const { corners, erases } = this.outline;
    if (corners.length < 3) return;
    this.outline = null;
    const { labeller } = this;
    const shape = polygon(corners, labeller.image);
    const { selected } = labeller;
    const target = selected ?? (erases ? labeller.objectTouching(shape) : labeller.blankObject());
    if (target) labeller.paint(target, shape, erases);
    // The next polygon is then another object.
    if (!selected) labeller.select(null);
  }

  stepBack(): void {
    if (!this.outline) return;
    const corners = this.outline.corners.slice(0, -1);
    this.outline = corners.length > 0 ? { ...this.outline, corners } : null;
  }

  cancel(): void {
    this.outline = null;
  }

  cursor(pointer: Pointer): string {
    return this.closesAt(pointer) ? "pointer" : "crosshair";
  }

  /** On the first corner, or on the last one again, as in a double click. */
  private closesAt({ at, scale }: Pointer): boolean {
    const corners = this.outline?.corners ?? [];
    if (corners.length < 3) return false;
    return (
      distance(corners[0], at) * scale <= REACH || distance(corners[corners.length - 1], at) * scale <= 2
    );
  }

  private addCorner({ at, scale }: Pointer, leastDistance: number): void {
    if (!this.outline) return;
    const { corners } = this.outline;
    if (distance(corners[corners.length - 1], at) * scale < leastDistance) return;
    this.outline = { ...this.outline, corners: [...corners, at] };
  }
}
