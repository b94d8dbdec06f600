import type { Pager } from "../navigation/pager";

/** Often enough to hold the queue's lease on the image, and to show a colleague's work. */
const CATCH_UP_MS = 60_000;

/** Hands the image back when the page closes, and catches up with the server when the page or the network is back. */
export function keepInStep(pager: Pager, signal: AbortSignal): void {
  function catchUp(): void {
    if (document.hidden) return;
    void pager.refresh();
    void pager.renewLease();
  }

  document.addEventListener("visibilitychange", catchUp, { signal });
  window.addEventListener("online", catchUp, { signal });
  // Captured, so that an open polygon is closed before the outbox sends.
  window.addEventListener("pagehide", () => pager.leavePage(), { signal, capture: true });
  const timer = setInterval(catchUp, CATCH_UP_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}
