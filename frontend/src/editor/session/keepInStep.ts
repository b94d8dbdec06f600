import type { Editor } from "./editor";

/** Often enough to hold the queue's lease on the image, and to show a colleague's work. */
const CATCH_UP_MS = 60_000;

/** Sends work when the page hides or closes, and catches up with the server when the page or the network is back. */
export function keepInStep({ outbox, pager }: Editor, signal: AbortSignal): void {
  function catchUp(): void {
    void outbox.flush().then(() => outbox.sendDrafts(signal));
    if (document.hidden) return;
    void pager.refresh();
    void pager.renewLease();
  }

  function closePage(): void {
    pager.state.sheet?.settleGesture();
    void outbox.flush(true);
  }

  function warnOfLoss(event: BeforeUnloadEvent): void {
    if (outbox.state.unsaved.some(({ state }) => !state.isSafe)) event.preventDefault();
  }

  const changeVisibility = () => (document.hidden ? void outbox.flush(true) : catchUp());
  document.addEventListener("visibilitychange", changeVisibility, { signal });
  window.addEventListener("online", catchUp, { signal });
  window.addEventListener("pagehide", closePage, { signal });
  window.addEventListener("beforeunload", warnOfLoss, { signal });
  const timer = setInterval(catchUp, CATCH_UP_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}
