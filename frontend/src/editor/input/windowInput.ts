import type { DisplayWindow } from "../canvas/values";
import type { Position } from "../geometry";
import type { Editor } from "../session/editor";
import { rounded } from "../session/windowing";

/** A drag of this many pixels doubles the window's width, or moves its level by half of that. */
const STRIDE = 140;
const NARROWEST = 1e-6;

/** To the right widens it, and down raises its level, as in DICOM viewers. */
export function dragged(window: DisplayWindow, by: Position): DisplayWindow {
  return window.map(({ low, high, shown }) => {
    if (!shown) return { low, high, shown };
    const level = (low + high) / 2 + ((high - low) * by.y) / (2 * STRIDE);
    const width = Math.max((high - low) * 2 ** (by.x / STRIDE), Math.abs(level) * NARROWEST);
    return { low: level - width / 2, high: level + width / 2, shown };
  });
}

/** Takes the drags that change a deep image's window before any tool sees them, and follows the pointer. */
export function listenToWindowing(host: HTMLElement, editor: Editor, signal: AbortSignal): void {
  const { windowing } = editor;
  let drag: { pointerId: number; last: Position; window: DisplayWindow } | null = null;

  function onScreen({ clientX, clientY }: PointerEvent): Position {
    const { left, top } = host.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  function down(event: PointerEvent): void {
    const isMeant = windowing.state.isOpen || (windowing.state.isDeep && (event.ctrlKey || event.metaKey));
    if (!isMeant || event.button !== 0 || editor.bench.state.pans) return;
    event.stopImmediatePropagation();
    host.focus();
    host.setPointerCapture(event.pointerId);
    const { window } = windowing;
    if (window) drag ??= { pointerId: event.pointerId, last: onScreen(event), window };
    else windowing.setOpen(true);
  }

  function move(event: PointerEvent): void {
    if (!windowing.state.isDeep) return;
    const at = onScreen(event);
    windowing.pointer.set({ at });
    if (drag?.pointerId !== event.pointerId) return;
    drag.window = dragged(drag.window, { x: at.x - drag.last.x, y: at.y - drag.last.y });
    drag.last = at;
    windowing.adjust(drag.window.map(rounded));
  }

  host.addEventListener("pointerdown", down, { signal, capture: true });
  host.addEventListener("pointermove", move, { signal });
  host.addEventListener("lostpointercapture", () => (drag = null), { signal });
  host.addEventListener("pointerleave", () => windowing.pointer.set({ at: null }), { signal });
  window.addEventListener("keydown", ({ key }) => key === "Escape" && windowing.setOpen(false), { signal });
}
