import type { Labeller } from "../labelling/labeller";
import type { Pointer } from "../pointer";
import type { Tool } from "./tool";

/** A click makes an object, or corrects the selected one. It lands where it began, however the hand drifts. */
export class ClickTool implements Tool {
  readonly preview = {};
  private pressed: Pointer | null = null;

  constructor(private readonly labeller: Labeller) {}

  get isBusy(): boolean {
    return this.pressed !== null;
  }

  down(pointer: Pointer): void {
    this.pressed = pointer;
  }

  drag(): void {}

  up(): void {
    const { labeller, pressed } = this;
    if (pressed?.isShifted) labeller.toggleSelected(labeller.objectAt(pressed));
    else if (pressed) labeller.click(pressed);
    this.pressed = null;
  }

  cancel(): void {
    this.pressed = null;
  }

  cursor(pointer: Pointer): string {
    return this.labeller.pointAt(pointer) ? "pointer" : "crosshair";
  }
}
