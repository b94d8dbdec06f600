import { isGone } from "../../api/errors";
import { DAY_MS } from "../../components/format";
import { fetchTrashDays } from "../../trash/period";
import { type Annotation, newId } from "../document/labels";
import { fetchLatest, type ImageName, type Saved } from "../server";
import { Store } from "../store";
import { Autosave, type SaveState } from "./autosave";
import type { Drafts, StoredDraft } from "./drafts";

/** Saved images whose undo steps are kept, for a person who goes back. */
const REMEMBERED_IMAGES = 20;

/** Work on one image that the server does not have yet: this page's, or a draft from another. */
export interface Unsent {
  readonly writer: string;
  readonly image: { readonly id: number; readonly name?: string };
  readonly state: SaveState;
  flush(): Promise<void>;
  discard(): void;
}

/** Work did not end up as the person left it. It is shown until they dismiss it. */
export interface Warning {
  readonly id: string;
  readonly image: ImageName;
  readonly text: string;
}

interface OutboxState {
  readonly unsent: readonly Unsent[];
  readonly warnings: readonly Warning[];
  readonly lastSaved: Saved | null;
}

/** Saves all of a person's unsent work in this browser, whichever page is on the screen. */
export class Outbox extends Store<OutboxState> {
  private readonly autosaves = new Map<number, Autosave>();
  /** Why other pages' drafts could not be sent, by writer. */
  private readonly failures = new Map<string, Error>();

  constructor(readonly drafts: Drafts) {
    super({ unsent: [], warnings: [], lastSaved: null });
    this.recount();
  }

  /** The image's one autosave, with any drafts of it recovered. */
  open(image: ImageName, annotation: Annotation): Autosave {
    let autosave = this.autosaves.get(image.id);
    // Others may have changed the image since it was last open here.
    autosave?.receive(annotation);
    if (!autosave) {
      autosave = new Autosave(image, annotation, this.drafts, {
        warn: (text) => this.warn(image, text),
        saved: (lastSaved) => this.set({ lastSaved }),
      });
      autosave.subscribe(() => this.recount());
    }
    this.autosaves.delete(image.id);
    this.autosaves.set(image.id, autosave);
    autosave.recoverDrafts();
    this.recount();
    return autosave;
  }

  /** Lets go of saved images, but for the latest. Those that were only looked at push out none that was edited. */
  trim(kept = REMEMBERED_IMAGES): void {
    const newestFirst = [...this.autosaves.values()].reverse();
    const edited = newestFirst.filter(
      ({ document: { state } }) => state.past.length + state.future.length > 0,
    );
    const latest = new Set([...newestFirst.slice(0, kept), ...edited.slice(0, kept)]);
    for (const autosave of newestFirst) {
      if (!latest.has(autosave) && autosave.state.status === "saved")
        this.autosaves.delete(autosave.image.id);
    }
  }

  /** Sends this page's work. */
  async flush(isPageClosing = false): Promise<void> {
    await Promise.all([...this.autosaves.values()].map((autosave) => autosave.flush(isPageClosing)));
  }

  /** Sends what other pages left behind too. A draft that cannot be sent yet stays for the next call. */
  async sendAll(): Promise<void> {
    await this.flush();
    for (const draft of this.othersDrafts()) await this.sendDraft(draft);
  }

  /** Also for when another tab has changed its drafts. */
  recount(): void {
    const own = [...this.autosaves.values()].filter(({ state }) => state.status !== "saved");
    this.set({ unsent: [...own, ...this.othersDrafts().map((draft) => this.asUnsent(draft))] });
  }

  /** Returns the function that stops listening. */
  onSaved(listener: (reply: Saved) => void): () => void {
    let { lastSaved } = this.state;
    return this.subscribe(() => {
      if (this.state.lastSaved !== lastSaved) listener((lastSaved = this.state.lastSaved!));
    });
  }

  dismiss(warning: Warning): void {
    this.set({ warnings: this.state.warnings.filter((other) => other !== warning) });
  }

  private warn(image: ImageName, text: string): void {
    const others = this.state.warnings.filter((other) => other.image.id !== image.id || other.text !== text);
    this.set({ warnings: [...others, { id: newId(), image, text }] });
  }

  private othersDrafts(): StoredDraft[] {
    return this.drafts.allBut([...this.autosaves.values()].map(({ writer }) => writer));
  }

  private async sendDraft({ imageId, writer, writtenAt }: StoredDraft): Promise<void> {
    // Two open tabs would otherwise hand work that the server refuses back and forth.
    if (this.autosaves.get(imageId)?.state.problem) return;
    try {
      const { image, annotation } = await fetchLatest(imageId);
      await this.open(image, annotation).flush();
    } catch (error) {
      this.failures.set(writer, error as Error);
      // The draft waits for as long as its image may be restored.
      const days = isGone(error) ? await fetchTrashDays().catch(() => Infinity) : Infinity;
      if (Date.now() - writtenAt > days * DAY_MS) this.drafts.remove(writer);
      this.recount();
    }
  }

  private asUnsent(draft: StoredDraft): Unsent {
    const { writer, imageId, imageName } = draft;
    const failure = this.failures.get(writer);
    const status = !failure ? "saving" : isGone(failure) ? "refused" : "retrying";
    return {
      writer,
      image: { id: imageId, name: imageName },
      state: { status, problem: failure?.message ?? null, isSafe: true },
      flush: () => this.sendDraft(draft),
      discard: () => {
        this.drafts.remove(writer);
        this.recount();
      },
    };
  }
}
