import { ApiError } from "../../api/errors";
import {
  applyChanges,
  byId,
  changesSince,
  type Clashes,
  isSameWork,
  isUnchanged,
  sharingObjects,
} from "../document/changes";
import { LabelDocument } from "../document/document";
import { type Annotation, type Labels, newId } from "../document/labels";
import { confirmed } from "../document/provenance";
import { type ImageName, type Save, saveAnnotation, type Saved } from "../server";
import { Store } from "../store";
import { describeClashes, describeReplaced } from "./clashNotices";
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
  warn(text: string): void;
  saved(reply: Saved): void;
}

const SAVED: SaveState = { status: "saved", problem: null, isSafe: true };
const DELAY_MS = 300;
const LONGEST_RETRY_MS = 8000;

/** Keeps one image's document, its draft in the browser, and the server in step. */
export class Autosave extends Store<SaveState> {
  readonly document: LabelDocument;
  readonly effort = new Effort();
  readonly writer = newId();
  /** Counts the times that others' changes have come onto the screen. */
  arrivals = 0;
  /** The objects whose stored version this page wrote. */
  private readonly authored = new Set<string>();
  /** Sent and not yet answered. It is sent again unchanged, so that the server can recognise a repeat. */
  private pending: Save | null = null;
  private sending: Promise<void> | null = null;
  private timer = 0;
  private failures = 0;

  constructor(
    readonly image: ImageName,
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
    for (const { imageId, writer, changes, spent } of this.drafts.allBut([this.writer])) {
      if (imageId !== this.image.id) continue;
      const { labels, clashes } = applyChanges(changes, this.document.labels);
      this.effort.add(spent);
      this.document.commit(labels);
      if (this.state.isSafe) this.drafts.remove(writer);
      this.warnOf(clashes);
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

  /** The revision of what is on the screen, once it is saved. Throws if it cannot be, or if saving brings news. */
  async seenRevision(): Promise<number> {
    const { arrivals } = this;
    await this.flush();
    if (this.state.problem !== null)
      throw new Error(`Your changes must be saved first. ${this.state.problem}`);
    if (this.arrivals !== arrivals)
      throw new Error("Someone else has just changed this image. Look at it, then try again.");
    return this.base.revision;
  }

  /** Gives up work that the server refuses. */
  discard(): void {
    this.document.commit(this.base);
  }

  private get ancestors(): Labels[] {
    return this.pending ? [this.base, this.pending.labels] : [this.base];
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
    const changes = changesSince(this.ancestors, this.document.work);
    if (isUnchanged(changes)) {
      this.drafts.remove(this.writer);
      this.set(SAVED);
      return false;
    }
    const { id: imageId, name: imageName } = this.image;
    const draft = { imageId, imageName, changes, spent: this.effort.spent, writtenAt: Date.now() };
    const isSafe = this.drafts.write(this.writer, draft);
    this.set({ isSafe, status: this.state.status === "saved" ? "saving" : this.state.status });
    return true;
  }

  private async sendAll(isPageClosing: boolean): Promise<void> {
    while (this.state.status !== "saved") {
      const { base, document, effort } = this;
      const save = (this.pending ??= {
        id: newId(),
        revision: base.revision,
        labels: document.work,
        seen: base.objects.filter(({ state }) => state === "suggested").map(({ id }) => id),
        spent: effort.take(),
      });
      try {
        const reply = await saveAnnotation(this.image.id, save, isPageClosing);
        for (const { id, object } of changesSince([base], save.labels).objects)
          if (object) this.authored.add(id);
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
    const isNews = !isUnchanged(changesSince([this.base], theirs));
    const replaced = this.takeReplaced(theirs);
    this.base = theirs;
    if (isNews) {
      this.arrivals++;
      document.withdrawOffers();
      document.amend((labels) => merge(labels).labels);
    }
    this.warnOf(clashes);
    if (replaced > 0) this.events.warn(describeReplaced(replaced));
  }

  /** Counts the person's saved objects that `theirs` takes from the screen. */
  private takeReplaced(theirs: Labels): number {
    const [saved, shown, stored] = [this.base, this.document.labels, theirs].map(byId);
    const replaced = [...this.authored].filter((id) => {
      const mine = saved.get(id);
      // Accepting it, as with a range of frames, takes nothing away.
      const versions = [mine, mine && confirmed(mine)];
      return isSameWork(mine, shown.get(id)) && !versions.some((each) => isSameWork(each, stored.get(id)));
    });
    for (const id of replaced) this.authored.delete(id);
    return replaced.length;
  }

  private warnOf(clashes: Clashes): void {
    for (const text of describeClashes(clashes)) this.events.warn(text);
  }
}
