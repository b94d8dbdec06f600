import { useWindowEvent } from "@mantine/hooks";
import { useRef } from "react";

/**
 * A double click on a button or link counts as one click. By the second, something else may lie under the
 * pointer: the next row's button, a dialog's "Erase", or the "Done" that closes a link shown only once.
 */
export function useSingleClicks(): void {
  const pressed = useRef(false);
  function filter(event: MouseEvent) {
    if (event.detail <= 1) {
      pressed.current = event.target instanceof Element && event.target.closest("button, a") !== null;
    } else if (pressed.current) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  useWindowEvent("click", filter, true);
}
