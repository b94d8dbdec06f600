import { ApiError } from "../../api/errors";
import type { Annotation } from "../document/labels";
import { fetchAnnotation } from "../session/server";
import { Store } from "../store";
import { Autosave, type SaveEvents } from "./autosave";
import type { Drafts } from "./drafts";

/** Saved images whose undo steps are kept, for a person who goes back. */
const REMEMBERED_IMAGES = 20;
/** A deleted image can be restored for this long, and its draft waits as long. */
const TRASH_MS = 30 * 24 * 60 * 60 * 1000;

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
  async sendDrafts(): Promise<void> {
    for (const { imageId, writer, writtenAt } of this.drafts.all()) {
      if (this.autosaves.has(imageId)) continue;
      try {
        await this.open(imageId, await fetchAnnotation(imageId)).flush();
      } catch (error) {
        const isGone = error instanceof ApiError && error.status === 404;
        if (isGone && Date.now() - writtenAt > TRASH_MS) this.drafts.remove(writer);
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
