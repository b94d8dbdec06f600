import type { Outbox } from "./outbox";

/** A tab that crashes says nothing, so drafts are also looked for now and then. */
const LOOK_AGAIN_MS = 60_000;

/** Sends work when the page hides or closes, and takes on that of tabs that have closed. */
export function keepSending(outbox: Outbox, signal: AbortSignal): void {
  const sendAll = () => void outbox.sendAll();

  function closePage(): void {
    void outbox.flush(true);
    if (outbox.state.unsent.length > 0) outbox.drafts.handOver();
  }

  function followOtherTab({ key }: StorageEvent): void {
    outbox.recount();
    if (outbox.drafts.isHandOver(key)) sendAll();
  }

  function warnOfLoss(event: BeforeUnloadEvent): void {
    if (outbox.state.unsent.some(({ state }) => !state.isSafe)) event.preventDefault();
  }

  const changeVisibility = () => (document.hidden ? void outbox.flush(true) : sendAll());
  document.addEventListener("visibilitychange", changeVisibility, { signal });
  window.addEventListener("online", sendAll, { signal });
  window.addEventListener("pagehide", closePage, { signal });
  window.addEventListener("storage", followOtherTab, { signal });
  window.addEventListener("beforeunload", warnOfLoss, { signal });
  const timer = setInterval(sendAll, LOOK_AGAIN_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  sendAll();
}
