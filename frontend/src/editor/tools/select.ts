import { extent, hasPrompt, type LabelObject } from "../document/labels";
import { isMostlyInside } from "../document/overlap";
import { boxContains } from "../geometry";
import { contains, type Mask } from "../mask/mask";
import { maskOf } from "../mask/rle";
import { polygon } from "../mask/shapes";
import type { Pointer } from "../pointer";
import { type BoxGrip, draggedBox, gripCursor, gripHandle } from "./boxGrip";
import { DragTool } from "./dragTool";
import type { Preview } from "./tool";

function isCaught(object: LabelObject, loop: Mask): boolean {
  if (object.mask) return isMostlyInside(maskOf(object.mask), loop);
  const [x0, y0, x1, y1] = extent(object);
  return contains(loop, { x: (x0 + x1) / 2, y: (y0 + y1) / 2 });
}

/**
 * A click selects an object or removes one of its points. A drag moves or resizes a box that is in sight, and is
 * otherwise a lasso. With Shift, both add to the selection.
 */
export class SelectTool extends DragTool {
  protected click(pointer: Pointer): void {
    const { labeller } = this;
    if (pointer.isShifted) return labeller.toggleSelected(labeller.objectAt(pointer));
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
    const lasso = { lasso: [...(this.preview.lasso ?? [start.at]), at] };
    if (this.preview.lasso || start.isShifted) return lasso;
    const under = this.grip(start) ? undefined : labeller.objectAt(start);
    if (under?.mask === null && under !== labeller.selected) labeller.select(under.id);
    const grip = this.grip(start);
    return grip ? { editedBox: draggedBox(grip, at, labeller.image) } : lasso;
  }

  protected dropped({ editedBox, lasso = [] }: Preview, { isShifted }: Pointer): void {
    const { labeller } = this;
    if (editedBox) return labeller.setBox(editedBox);
    const loop = polygon(lasso, labeller.image);
    const caught = labeller.visibleObjects.filter((object) => isCaught(object, loop));
    labeller.selectAll(isShifted ? [...labeller.selection, ...caught] : caught);
    labeller.bench.tell(
      caught.length > 0 ? null : "Draw a loop round objects to select them. A mask cannot be dragged.",
    );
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
