import { splitAlong, splitOff } from "../labelling/reshaping";
import type { Pointer } from "../pointer";
import { DragTool } from "./dragTool";
import type { Preview } from "./tool";

/** A stroke across an object cuts it. A click parts a loose piece from the rest. */
export class SplitTool extends DragTool {
  protected click({ at }: Pointer): void {
    splitOff(this.labeller, at);
  }

  protected dragged(start: Pointer, { at }: Pointer): Preview {
    return { cut: [...(this.preview.cut ?? [start.at]), at] };
  }

  protected dropped({ cut }: Preview): void {
    if (cut) splitAlong(this.labeller, cut);
  }

  cursor(): string {
    return "crosshair";
  }
}
