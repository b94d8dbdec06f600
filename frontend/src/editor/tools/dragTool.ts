import { distance } from "../geometry";
import type { Labeller } from "../labelling/labeller";
import { DRAG_DISTANCE, type Pointer } from "../pointer";
import type { Preview, Tool } from "./tool";

type State =
  | { readonly name: "idle" }
  | { readonly name: "pressed"; readonly start: Pointer }
  | { readonly name: "dragging"; readonly start: Pointer; readonly preview: Preview };

/** A tool whose gesture is a click, or a drag that counts once it is let go. */
export abstract class DragTool implements Tool {
  private state: State = { name: "idle" };

  constructor(protected readonly labeller: Labeller) {}

  protected abstract click(pointer: Pointer): void;
  protected abstract dragged(start: Pointer, now: Pointer): Preview;
  protected abstract dropped(preview: Preview, start: Pointer): void;
  abstract cursor(pointer: Pointer): string;

  get preview(): Preview {
    return this.state.name === "dragging" ? this.state.preview : {};
  }

  get isBusy(): boolean {
    return this.state.name !== "idle";
  }

  down(start: Pointer): void {
    this.state = { name: "pressed", start };
  }

  drag(pointer: Pointer): void {
    if (this.state.name === "idle") return;
    const { name, start } = this.state;
    if (name === "pressed" && distance(start.at, pointer.at) * pointer.scale < DRAG_DISTANCE) return;
    this.state = { name: "dragging", start, preview: this.dragged(start, pointer) };
  }

  up(pointer: Pointer): void {
    this.drag(pointer);
    const { state } = this;
    this.cancel();
    if (state.name === "pressed") this.click(state.start);
    else if (state.name === "dragging") this.dropped(state.preview, state.start);
  }

  cancel(): void {
    this.state = { name: "idle" };
  }
}
