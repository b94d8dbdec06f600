import { ApiError } from "../../api/errors";
import { applyChanges, changesSince, isUnchanged, sharingObjects } from "../document/changes";
import { LabelDocument } from "../document/document";
import { type Annotation, type Labels, newId } from "../document/labels";
import { type Save, saveAnnotation } from "../server";
import { Store } from "../store";
import type { Drafts } from "./drafts";
import { Effort } from "./effort";

export interface SaveState {
  /** `retrying` mends itself when the server is back; `refused` needs the person. */
  readonly status: "saved" | "saving" | "retrying" | "refused";
  readonly problem: string | null;
  /** False if there is unsaved work and the browser had no room for its draft. */
  readonly isSafe: boolean;
}

export interface SaveEvents {
  /** Someone else changed this many of the objects that the person changed. */
  clashed(objects: number): void;
  saved(reply: { readonly orphaned: readonly string[] }): void;
}

const SAVED: SaveState = { status: "saved", problem: null, isSafe: true };
const DELAY_MS = 300;
const LONGEST_RETRY_MS = 8000;

/** Keeps one image's document, its draft in the browser, and the server in step. */
export class Autosave extends Store<SaveState> {
  readonly document: LabelDocument;
  readonly effort = new Effort();
  private readonly writer = newId();
  /** Sent and not yet answered. It is sent again unchanged, so that the server can recognise a repeat. */
  private pending: Save | null = null;
  private sending: Promise<void> | null = null;
  private timer = 0;
  private failures = 0;
  private isAbandoned = false;

  constructor(
    readonly imageId: number,
    /** The server's version, as last heard. */
    public base: Annotation,
    private readonly drafts: Drafts,
    private readonly events: SaveEvents,
  ) {
    super(SAVED);
    this.document = new LabelDocument(base);
    this.document.subscribe(() => this.changed());
  }

  /** Takes over the unsent work of earlier pages. */
  recoverDrafts(): void {
    for (const { imageId, writer, changes, spent } of this.drafts.all()) {
      if (imageId !== this.imageId || writer === this.writer) continue;
      const { labels, clashes } = applyChanges(changes, this.document.labels);
      this.effort.add(spent);
      this.document.commit(labels);
      if (this.state.isSafe) this.drafts.remove(writer);
      if (clashes > 0) this.events.clashed(clashes);
    }
  }

  /** Takes in a version that was fetched. One that a save has overtaken, or may be overtaking, is ignored. */
  receive(current: Annotation): void {
    if (this.pending === null && current.revision >= this.base.revision) this.rebase(current);
  }

  /** Takes in the version that the person restored, as a step that they can undo. */
  restored(current: Annotation): void {
    this.base = current;
    this.document.commit(current);
  }

  /** Sends now, and resolves when all is saved or a save has failed. */
  async flush(isPageClosing = false): Promise<void> {
    clearTimeout(this.timer);
    this.timer = 0;
    if (this.state.status === "saved") return;
    this.sending ??= this.sendAll(isPageClosing).finally(() => (this.sending = null));
    await this.sending;
  }

  /** The revision of what is on the screen, once it is saved. Throws if it cannot be. */
  async savedRevision(): Promise<number> {
    await this.flush();
    if (this.state.problem !== null)
      throw new Error(`Your changes must be saved first. ${this.state.problem}`);
    return this.base.revision;
  }

  /** The editor has closed. Saving goes on, until another editor takes the draft over. */
  abandon(): void {
    this.isAbandoned = true;
    void this.flush();
  }

  /** Gives up work that the server refuses. */
  discard(): void {
    this.document.commit(this.base);
  }

  private get ancestors(): Labels[] {
    return this.pending ? [this.base, this.pending.labels] : [this.base];
  }

  private get isTakenOver(): boolean {
    return this.isAbandoned && this.state.isSafe && !this.drafts.has(this.writer);
  }

  private changed(): void {
    if (this.writeDraft() && this.timer === 0) this.schedule(DELAY_MS);
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.flush(), delay);
  }

  /** Says whether there is anything to save. */
  private writeDraft(): boolean {
    const changes = changesSince(this.ancestors, this.document.labels);
    if (isUnchanged(changes)) {
      this.drafts.remove(this.writer);
      this.set(SAVED);
      return false;
    }
    const draft = { imageId: this.imageId, changes, spent: this.effort.spent, writtenAt: Date.now() };
    const isSafe = this.drafts.write(this.writer, draft);
    this.set({ isSafe, status: this.state.status === "saved" ? "saving" : this.state.status });
    return true;
  }

  private async sendAll(isPageClosing: boolean): Promise<void> {
    while (this.state.status !== "saved" && !this.isTakenOver) {
      const { base, document, effort } = this;
      const save = (this.pending ??= {
        id: newId(),
        revision: base.revision,
        labels: document.labels,
        spent: effort.take(),
      });
      try {
        const reply = await saveAnnotation(this.imageId, save, isPageClosing);
        this.base = { ...save.labels, revision: reply.revision, orphans: base.orphans };
        this.pending = null;
        this.failures = 0;
        this.set({ status: "saving", problem: null });
        this.writeDraft();
        this.events.saved(reply);
      } catch (error) {
        if (!this.recover(save, error)) return;
      }
    }
  }

  /** Says whether to send again at once. */
  private recover(save: Save, error: unknown): boolean {
    if (!(error instanceof ApiError) || error.isTemporary) {
      const problem = error instanceof ApiError ? error.message : "The server is not answering.";
      this.set({ status: "retrying", problem });
      this.schedule(Math.min(DELAY_MS * 2 ** ++this.failures, LONGEST_RETRY_MS));
      return false;
    }
    this.effort.add(save.spent);
    const current = (error.body as { current?: Annotation } | null)?.current;
    this.pending = null;
    if (current) {
      // After a failure the save may have arrived all the same, and then it is part of `current`.
      this.rebase(current, this.failures > 0 ? [this.base, save.labels] : [this.base]);
    } else {
      this.set({ status: "refused", problem: error.message });
    }
    this.writeDraft();
    return current !== undefined;
  }

  private rebase(current: Annotation, ancestors: Labels[] = [this.base]): void {
    const { document } = this;
    // An object stays in sight when its class is deleted, so that the person can give it another.
    const inSight = new Set(document.labels.objects.map(({ id }) => id));
    const objects = [...current.objects, ...current.orphans.filter(({ id }) => inSight.has(id))];
    const theirs = sharingObjects({ ...current, objects }, this.base);
    const merge = (labels: Labels) => applyChanges(changesSince(ancestors, labels), theirs);
    const { clashes } = merge(document.labels);
    const isNews =
      !isUnchanged(changesSince([this.base], theirs)) || theirs.ignore?.counts !== this.base.ignore?.counts;
    this.base = theirs;
    if (isNews) document.amend((labels) => merge(labels).labels);
    if (clashes > 0) this.events.clashed(clashes);
  }
}
