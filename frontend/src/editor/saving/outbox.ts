import { isGone } from "../../api/errors";
import { DAY_MS } from "../../components/format";
import { fetchTrashDays } from "../../trash/period";
import type { Annotation } from "../document/labels";
import { fetchAnnotation } from "../server";
import { Store } from "../store";
import { Autosave, type SaveEvents } from "./autosave";
import type { Drafts } from "./drafts";

/** Saved images whose undo steps are kept, for a person who goes back. */
const REMEMBERED_IMAGES = 20;

/** Saves every image that has unsent work, whether or not it is on the screen. */
export class Outbox extends Store<{ readonly unsaved: readonly Autosave[] }> {
  private readonly autosaves = new Map<number, Autosave>();

  constructor(
    private readonly drafts: Drafts,
    private readonly eventsOf: (imageId: number) => SaveEvents,
  ) {
    super({ unsaved: [] });
  }

  /** The image's one autosave, with any drafts of it recovered. */
  open(imageId: number, annotation: Annotation): Autosave {
    let autosave = this.autosaves.get(imageId);
    // Others may have changed the image since it was last open here.
    autosave?.receive(annotation);
    if (!autosave) {
      autosave = new Autosave(imageId, annotation, this.drafts, this.eventsOf(imageId));
      autosave.subscribe(() => {
        this.set({ unsaved: [...this.autosaves.values()].filter(({ state }) => state.status !== "saved") });
      });
    }
    this.autosaves.delete(imageId);
    this.autosaves.set(imageId, autosave);
    autosave.recoverDrafts();
    return autosave;
  }

  /** Lets go of old images that are saved. */
  trim(): void {
    for (const [imageId, { state }] of [...this.autosaves].slice(0, -REMEMBERED_IMAGES)) {
      if (state.status === "saved") this.autosaves.delete(imageId);
    }
  }

  /** Sends what earlier pages left behind. A draft that cannot be sent yet stays for the next call. */
  async sendDrafts(signal: AbortSignal): Promise<void> {
    for (const { imageId, writer, writtenAt } of this.drafts.all()) {
      if (this.autosaves.has(imageId)) continue;
      try {
        const annotation = await fetchAnnotation(imageId);
        if (signal.aborted) return;
        await this.open(imageId, annotation).flush();
      } catch (error) {
        if (!isGone(error)) continue;
        // The draft waits for as long as its image may be restored.
        const days = await fetchTrashDays().catch(() => Infinity);
        if (Date.now() - writtenAt > days * DAY_MS) this.drafts.remove(writer);
      }
    }
  }

  async flush(isPageClosing = false): Promise<void> {
    await Promise.all(this.state.unsaved.map((autosave) => autosave.flush(isPageClosing)));
  }

  close(): void {
    for (const autosave of this.state.unsaved) autosave.abandon();
  }
}
