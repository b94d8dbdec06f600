import { boxBetween } from "../geometry";
import { draggedBox, gripCursor, gripHandle } from "./boxGrip";
import { DragTool } from "./dragTool";
import type { Pointer, Preview } from "./tool";

/** A drag makes an object. A click corrects the one being made, so box, click, Enter needs no change of tool. */
export class BoxTool extends DragTool {
  protected dragged(start: Pointer, { at }: Pointer): Preview {
    const { image, selected } = this.labeller;
    const grip = gripHandle(selected?.box, start);
    return grip ? { editedBox: draggedBox(grip, at, image) } : { newBox: boxBetween(start.at, at, image) };
  }

  protected click(pointer: Pointer): void {
    const { labeller } = this;
    const isMaking = labeller.selected !== undefined && labeller.selected.state !== "confirmed";
    if (pointer.negative || isMaking || labeller.isQuickPass) labeller.click(pointer);
    else labeller.select(labeller.objectAt(pointer)?.id ?? null);
  }

  cursor(pointer: Pointer): string {
    const grip = gripHandle(this.labeller.selected?.box, pointer);
    return grip ? gripCursor(grip) : "crosshair";
  }
}
