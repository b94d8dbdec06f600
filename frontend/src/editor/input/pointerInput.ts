import type { Renderer } from "../canvas/renderer";
import { toImage } from "../canvas/viewport";
import { distance, type Position } from "../geometry";
import type { Pointer } from "../pointer";
import type { Editor } from "../session/editor";
import { takeBack, type Tool } from "../tools/tool";
import { wheelPixels, WheelSteps } from "./wheel";

type Gesture =
  | { readonly name: "none" }
  | { readonly name: "tool"; readonly pointerId: number; readonly tool: Tool; readonly isTouch: boolean }
  /** One pointer pans, and two pinch. The map holds where each last was on the screen. */
  | { readonly name: "view"; readonly pointers: Map<number, Position> };

const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;
const PEN_ERASER_BUTTON = 5;

/** Sends mouse, pen and touch input to the tool or to the camera. */
export class PointerInput {
  private gesture: Gesture = { name: "none" };
  private last: Position = { x: 0, y: 0 };
  /** Once a pen has been used, a touch only moves the view, so a resting palm draws nothing. */
  private hasPen = false;
  private wasLastPressHere = false;
  private readonly wheelSteps = new WheelSteps();

  constructor(
    private readonly host: HTMLElement,
    private readonly editor: Editor,
    private readonly renderer: Renderer,
  ) {}

  listen(signal: AbortSignal): void {
    const { host } = this;
    host.addEventListener("pointerdown", (event) => this.down(event), { signal });
    window.addEventListener("mousedown", (event) => this.dropStrayClick(event), { signal, capture: true });
    host.addEventListener("pointermove", (event) => this.move(event), { signal });
    host.addEventListener("pointerup", (event) => this.end(event), { signal });
    host.addEventListener("pointercancel", (event) => this.end(event), { signal });
    host.addEventListener("pointerleave", () => this.leave(), { signal });
    host.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
    host.addEventListener("wheel", (event) => this.wheel(event), { signal, passive: false });
  }

  private onScreen({ clientX, clientY }: MouseEvent): Position {
    const { left, top } = this.host.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  private pointer(event: MouseEvent): Pointer {
    const { view } = this.editor.camera.state;
    const { altKey, shiftKey, button } = event;
    return {
      at: toImage(view, this.onScreen(event)),
      scale: view.scale,
      negative:
        altKey || button === RIGHT_BUTTON || button === PEN_ERASER_BUTTON || this.editor.bench.state.removes,
      isShifted: shiftKey,
    };
  }

  private down(event: PointerEvent): void {
    const { editor, gesture } = this;
    const { tool } = editor;
    if (!tool) return;
    const { pointerId, pointerType } = event;
    const isTouch = pointerType === "touch";
    const at = this.onScreen(event);
    this.hasPen ||= pointerType === "pen";
    this.host.focus();
    this.host.setPointerCapture(pointerId);

    if (gesture.name === "tool") {
      if (!isTouch || !gesture.isTouch) return;
      // The first finger turns out to be half of a pinch.
      takeBack(gesture.tool);
      this.gesture = { name: "view", pointers: new Map([[gesture.pointerId, this.last]]).set(pointerId, at) };
    } else if (gesture.name === "view" && isTouch) {
      gesture.pointers.set(pointerId, at);
    } else if (editor.bench.state.pans || event.button === MIDDLE_BUTTON || (isTouch && this.hasPen)) {
      event.preventDefault();
      this.gesture = { name: "view", pointers: new Map([[pointerId, at]]) };
    } else {
      this.gesture = { name: "tool", pointerId, tool, isTouch };
      this.last = at;
      editor.openImage?.effort.click();
      tool.down(this.pointer(event));
    }
    this.renderer.redraw();
  }

  /**
   * The first half of a double click on a button may close its dialog, and leave the second to land on an image.
   * Only `mousedown`, which comes after `pointerdown`, counts clicks.
   */
  private dropStrayClick({ detail, target }: MouseEvent): void {
    const { gesture } = this;
    if (detail <= 1) this.wasLastPressHere = this.host.contains(target as Node);
    else if (!this.wasLastPressHere && gesture.name === "tool") {
      takeBack(gesture.tool);
      this.gesture = { name: "none" };
    }
  }

  private move(event: PointerEvent): void {
    const { editor, gesture, renderer } = this;
    editor.openImage?.effort.activity();
    if (gesture.name === "view") return this.moveView(gesture.pointers, event);
    if (gesture.name === "tool" && gesture.pointerId !== event.pointerId) return;
    const pointer = this.pointer(event);
    this.last = this.onScreen(event);
    editor.cursor = this.last;
    if (gesture.name === "tool") {
      // The browser merges moves to one a frame, which would cut a quick stroke's corners.
      const moves = event.getCoalescedEvents?.() ?? [];
      for (const move of moves.length > 1 ? moves : [event]) gesture.tool.drag(this.pointer(move));
    } else {
      this.host.style.cursor = editor.tool?.cursor(pointer) ?? "default";
    }
    renderer.pointAt(pointer.at);
  }

  private moveView(pointers: Map<number, Position>, event: PointerEvent): void {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const { camera } = this.editor;
    const to = this.onScreen(event);
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((position) => position !== to);
    camera.panBy({ x: (to.x - from.x) / pointers.size, y: (to.y - from.y) / pointers.size });
    if (other && distance(from, other) > 0) {
      camera.zoomBy(distance(to, other) / distance(from, other), {
        x: (to.x + other.x) / 2,
        y: (to.y + other.y) / 2,
      });
    }
    this.renderer.hurry();
    this.renderer.pointAt(null);
  }

  private end(event: PointerEvent): void {
    const { gesture } = this;
    if (gesture.name === "view") {
      gesture.pointers.delete(event.pointerId);
      if (gesture.pointers.size === 0) this.gesture = { name: "none" };
    } else if (gesture.name === "tool" && gesture.pointerId === event.pointerId) {
      this.gesture = { name: "none" };
      if (event.type === "pointerup") gesture.tool.up(this.pointer(event));
      else takeBack(gesture.tool);
    }
    this.renderer.redraw();
  }

  private leave(): void {
    this.editor.cursor = undefined;
    this.renderer.pointAt(null);
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = wheelPixels(event);
    const { sequence } = this.editor;
    if (sequence && !event.ctrlKey && !event.metaKey)
      return sequence.playhead.step(this.wheelSteps.take(pixels));
    // A trackpad's pinch arrives as small steps with Ctrl held.
    const speed = event.ctrlKey && Math.abs(pixels) < 50 ? 0.01 : 0.002;
    this.editor.camera.zoomBy(Math.exp(-pixels * speed), this.onScreen(event));
    this.renderer.hurry();
  }
}
