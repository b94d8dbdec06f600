import { hasPrompt } from "../document/labels";
import { boxContains } from "../geometry";
import type { Pointer } from "../pointer";
import { type BoxGrip, draggedBox, gripCursor, gripHandle } from "./boxGrip";
import { DragTool } from "./dragTool";
import type { Preview } from "./tool";

/** A click selects an object or removes one of its points. A drag moves or resizes a box that is in sight. */
export class SelectTool extends DragTool {
  protected click(pointer: Pointer): void {
    const { labeller } = this;
    const { selected } = labeller;
    const point = labeller.pointAt(pointer);
    if (!selected || !point) return labeller.select(labeller.objectAt(pointer)?.id ?? null);
    // The click that selects an object may land on its point, and a second one must not delete the object.
    if (hasPrompt({ ...selected, points: selected.points.filter((other) => other !== point) }))
      labeller.removePoint(point);
    else labeller.bench.tell("This point is what marks the object. Press Delete to remove them both.");
  }

  protected dragged(start: Pointer, { at }: Pointer): Preview {
    const { labeller } = this;
    const under = this.grip(start) ? undefined : labeller.objectAt(start);
    if (under?.mask === null && under !== labeller.selected) labeller.select(under.id);
    else if (under?.mask)
      labeller.bench.tell("A mask cannot be dragged. Click it, then correct it or paint.");
    const grip = this.grip(start);
    return grip ? { editedBox: draggedBox(grip, at, labeller.image) } : {};
  }

  cursor(pointer: Pointer): string {
    if (this.labeller.pointAt(pointer)) return "pointer";
    const grip = this.grip(pointer);
    return grip ? gripCursor(grip) : "default";
  }

  private grip(pointer: Pointer): BoxGrip | null {
    const box = this.labeller.selectedBox;
    if (!box) return null;
    return (
      gripHandle(box, pointer) ??
      (boxContains(box, pointer.at) ? { box, handle: null, from: pointer.at } : null)
    );
  }
}
