import { newObject } from "../document/labels";
import { suggested } from "../document/provenance";
import type { Autosave } from "../saving/autosave";
import { fetchOffers } from "../server";
import type { Workbench } from "../workbench/workbench";

const WAIT_MS = 100;

/** Brings the model's offers onto an image that nobody has worked on. */
export class Offers {
  private asking: AbortController | null = null;

  constructor(
    private readonly autosave: Autosave,
    private readonly bench: Workbench,
  ) {}

  /** Says whether any came onto the screen. They wait until `wouldBeSeen`. Nobody asked, so a failure is silent. */
  async bring(wouldBeSeen: () => boolean): Promise<boolean> {
    const { autosave, bench } = this;
    const { document, arrivals, base, image } = autosave;
    if (bench.state.mode !== "label") {
      this.stop();
      document.withdrawOffers();
      return false;
    }
    const isUntouched =
      base.revision === 0 && document.labels.objects.length === 0 && !document.labels.complete;
    // A model that the person picked answers alone.
    if (!isUntouched || document.hasHadOffers || this.asking || bench.state.model !== null) return false;

    const { signal } = (this.asking = new AbortController());
    const reply = await fetchOffers(image.id, signal).catch(() => null);
    if (!reply?.objects.length) return false;
    while (!signal.aborted && !wouldBeSeen()) await new Promise((later) => setTimeout(later, WAIT_MS));
    if (signal.aborted || autosave.arrivals !== arrivals || document.labels.complete) return false;

    const known = new Set(bench.state.classes.map(({ id }) => id));
    const offers = reply.objects.flatMap(({ class_id, mask, score }) =>
      class_id !== null && known.has(class_id)
        ? suggested(newObject(class_id), { mask, model: reply.model, score })
        : [],
    );
    document.offer(offers);
    return document.hasOffers;
  }

  stop(): void {
    this.asking?.abort();
    this.asking = null;
  }
}
