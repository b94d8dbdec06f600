import { boxBetween } from "../geometry";
import type { Pointer } from "../pointer";
import { type BoxGrip, draggedBox, gripCursor, gripNearestHandle } from "./boxGrip";
import { DragTool } from "./dragTool";
import type { Preview } from "./tool";

/** A drag makes an object. A click corrects the one being made, so box, click, Enter needs no change of tool. */
export class BoxTool extends DragTool {
  protected dragged(start: Pointer, { at }: Pointer): Preview {
    const { image } = this.labeller;
    const grip = this.grip(start);
    return grip ? { editedBox: draggedBox(grip, at, image) } : { newBox: boxBetween(start.at, at, image) };
  }

  protected dropped({ newBox, editedBox }: Preview): void {
    if (newBox) this.labeller.addObject({ box: newBox });
    else if (editedBox) this.labeller.setBox(editedBox);
  }

  protected click(pointer: Pointer): void {
    const { labeller } = this;
    const isMaking = labeller.selected !== undefined && labeller.selected.state !== "confirmed";
    if (pointer.isShifted) labeller.toggleSelected(labeller.objectAt(pointer));
    else if (pointer.negative || isMaking || labeller.isQuickPass) labeller.click(pointer);
    else labeller.selectOrExtend(pointer);
  }

  cursor(pointer: Pointer): string {
    const grip = this.grip(pointer);
    return grip ? gripCursor(grip) : "crosshair";
  }

  /** Where objects touch, the next box begins on the last one's edge, so only Shift can tell the two drags apart. */
  private grip({ isShifted, at }: Pointer): BoxGrip | null {
    const box = isShifted && this.labeller.selectedBox;
    return box ? gripNearestHandle(box, at) : null;
  }
}
