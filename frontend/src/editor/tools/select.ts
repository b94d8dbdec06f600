import { boxContains } from "../geometry";
import { type BoxGrip, draggedBox, gripCursor, gripHandle } from "./boxGrip";
import { DragTool } from "./dragTool";
import type { Pointer, Preview } from "./tool";

/** A click selects an object or removes one of its points. A drag moves or resizes its box. */
export class SelectTool extends DragTool {
  protected click(pointer: Pointer): void {
    const { labeller } = this;
    const point = labeller.pointAt(pointer);
    if (point) labeller.removePoint(point);
    else labeller.select(labeller.objectAt(pointer)?.id ?? null);
  }

  protected dragged(start: Pointer, { at }: Pointer): Preview {
    const { labeller } = this;
    const under = this.grip(start) ? undefined : labeller.objectAt(start);
    if (under && under !== labeller.selected) labeller.select(under.id);
    const grip = this.grip(start);
    return grip ? { editedBox: draggedBox(grip, at, labeller.image) } : {};
  }

  cursor(pointer: Pointer): string {
    if (this.labeller.pointAt(pointer)) return "pointer";
    const grip = this.grip(pointer);
    return grip ? gripCursor(grip) : "default";
  }

  private grip(pointer: Pointer): BoxGrip | null {
    const box = this.labeller.selected?.box;
    if (!box) return null;
    return (
      gripHandle(box, pointer) ??
      (boxContains(box, pointer.at) ? { box, handle: null, from: pointer.at } : null)
    );
  }
}
