import { isGone } from "../../api/errors";
import { plural } from "../../components/format";
import { Camera } from "../canvas/camera";
import { isGuess } from "../document/labels";
import type { Position } from "../geometry";
import type { SaveEvents } from "../saving/autosave";
import { Drafts } from "../saving/drafts";
import { Outbox } from "../saving/outbox";
import { Store } from "../store";
import type { ToolName } from "../tools";
import type { Tool } from "../tools/tool";
import { GalleryWalk } from "./galleryWalk";
import { listenToKeys } from "./keyboard";
import { extent } from "./labeller";
import { fetchLatest, Library, type Loaded } from "./library";
import { Navigator } from "./navigator";
import { loadPreferences } from "./preferences";
import { leaseImage, prepareImage, releaseImage, reviewImage } from "./server";
import { openSheet, type Sheet } from "./sheet";
import { type Mode, Workbench } from "./workbench";

export interface EditorOptions {
  readonly userId: number;
  readonly projectId: number;
  /** Null asks the queue. */
  readonly imageId: number | null;
  readonly mode: Mode;
  readonly followsQueue: boolean;
  readonly galleryFilters: URLSearchParams;
  readonly onClassesChanged: () => void;
  readonly onCountsChanged: () => void;
}

interface EditorState {
  readonly sheet: Sheet | null;
  readonly isMoving: boolean;
  /** Why there is no sheet. With neither a sheet nor a problem, the queue is empty. */
  readonly problem: Error | null;
  readonly dialog: "keys" | "history" | "sendBack" | null;
}

/** Often enough to hold the queue's lease on the image, and to show a colleague's work. */
const REFRESH_MS = 60_000;

/** A person's sitting with one project: which image is open, and the moves from one to the next. */
export class Editor extends Store<EditorState> {
  readonly bench: Workbench;
  readonly outbox: Outbox;
  readonly navigator: Navigator;
  readonly camera = new Camera();
  /** Where the pointer is on the canvas, if it is there. */
  cursor: Position | undefined;
  private readonly library = new Library();
  /** Counts moves. A move that is no longer the last gives way. */
  private moves = 0;
  /** The image that is open or being opened. */
  private destination: number | null;
  /** Each move chooses from where the one before it arrived, so that quick presses add up. */
  private choosing: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: EditorOptions) {
    super({ sheet: null, isMoving: true, problem: null, dialog: null });
    const { userId, projectId, imageId, mode, followsQueue, galleryFilters } = options;
    this.bench = new Workbench(loadPreferences(userId, projectId), mode);
    this.outbox = new Outbox(new Drafts(userId), (id) => this.saveEvents(id));
    const gallery = new GalleryWalk(galleryFilters);
    this.navigator = new Navigator(projectId, gallery, this.outbox, this.bench, followsQueue);
    this.destination = imageId;
  }

  /** There is none until there is an image to draw on and a class to draw. */
  get tool(): Tool | undefined {
    return this.bench.classId === undefined
      ? undefined
      : this.state.sheet?.tools[this.bench.preferences.state.tool];
  }

  /** Returns the function that ends the sitting. */
  start(): () => void {
    const { outbox } = this;
    const sitting = new AbortController();
    const { signal } = sitting;
    const catchUp = () => {
      void outbox.flush().then(() => outbox.sendDrafts(signal));
      if (document.hidden) return;
      void this.refresh();
      this.lease().catch(() => {});
    };
    listenToKeys(this, signal);
    window.addEventListener("online", catchUp, { signal });
    const closePage = () => {
      this.settleGesture();
      void outbox.flush(true);
    };
    window.addEventListener("pagehide", closePage, { signal });
    document.addEventListener(
      "visibilitychange",
      () => (document.hidden ? void outbox.flush(true) : catchUp()),
      { signal },
    );
    window.addEventListener(
      "beforeunload",
      (event) => outbox.state.unsaved.some(({ state }) => !state.isSafe) && event.preventDefault(),
      { signal },
    );
    const timer = setInterval(catchUp, REFRESH_MS);
    void this.retry().then(() => outbox.sendDrafts(signal));
    return () => {
      this.moves++;
      this.destination = null;
      this.leave();
      sitting.abort();
      clearInterval(timer);
      outbox.close();
      this.library.close();
    };
  }

  /** Tells of every change that may show on the canvas. */
  onVisibleChange(listener: () => void): () => void {
    let watching: (() => void)[] = [];
    const watch = () => {
      for (const stop of watching) stop();
      const { sheet } = this.state;
      const stores = [this.camera, this.bench, this.bench.preferences, sheet?.document, sheet?.labeller];
      watching = [this.subscribe(watch), ...stores.flatMap((store) => store?.subscribe(listener) ?? [])];
      listener();
    };
    watch();
    return () => watching.forEach((stop) => stop());
  }

  pickTool(tool: ToolName): void {
    if (tool !== this.bench.preferences.state.tool) this.settleGesture();
    this.bench.preferences.set({ tool });
  }

  setMode(mode: Mode): void {
    const changesQueue = (mode === "review") !== (this.bench.state.mode === "review");
    this.bench.set({ mode });
    this.state.sheet?.labeller.select(null);
    if (mode === "quick" && this.bench.preferences.state.tool !== "click") this.pickTool("box");
    if (changesQueue && this.navigator.state.followsQueue) {
      this.navigator.forget();
      void this.move(() => this.outbox.flush().then(() => this.navigator.after(null)));
    }
  }

  confirm(): void {
    const { tool } = this;
    const labeller = this.state.sheet?.labeller;
    if (!labeller) return;
    if (tool?.isBusy) return tool.finish?.();
    if (labeller.isQuickPass) return this.finish(false);
    labeller.confirm();
    if (labeller.selected) this.camera.reveal(extent(labeller.selected));
  }

  finish(acceptsSuggestions: boolean): void {
    const { sheet, isMoving } = this.state;
    if (!sheet || isMoving) return;
    if (acceptsSuggestions && !sheet.labeller.readyToAccept()) return;
    if (this.bench.state.mode === "review") {
      return void this.review("accept").catch((error: Error) => this.bench.tell(error.message));
    }
    this.settleGesture();
    const { objects, complete } = sheet.labeller.labels;
    // One key too many must not turn an image that nobody has looked at into a true negative.
    if (!complete && !objects.some((object) => acceptsSuggestions || !isGuess(object))) {
      return this.bench.tell("Nothing is marked. Press X if there is nothing here, or F to skip the image.");
    }
    sheet.labeller.finish(acceptsSuggestions);
    void this.next();
  }

  nothingHere(): void {
    const { sheet, isMoving } = this.state;
    if (!sheet || isMoving || this.bench.state.mode === "review") return;
    if (!sheet.labeller.labels.objects.every(isGuess)) {
      return this.bench.tell("This image has marked objects. Delete them first if there is nothing here.");
    }
    sheet.labeller.finish(false);
    void this.next();
  }

  /** Throws if the verdict is not stored, as when the image has changed since the reviewer saw it. */
  async review(verdict: "accept" | "send_back", comment = ""): Promise<void> {
    const { sheet, isMoving } = this.state;
    if (!sheet || isMoving) return;
    this.settleGesture();
    const decision = verdict === "accept" && sheet.isEdited() ? "fix" : verdict;
    const { moves } = this;
    this.set({ isMoving: true });
    try {
      await reviewImage(sheet.image.id, {
        revision: await sheet.autosave.savedRevision(),
        decision,
        comment,
      });
    } finally {
      if (moves === this.moves) this.set({ isMoving: false });
      void this.refresh();
    }
    this.options.onCountsChanged();
    if (moves === this.moves) void this.next();
  }

  async next(skips = false): Promise<void> {
    const { isMoving } = this.state;
    await this.move(async () => {
      const { destination: from, navigator } = this;
      if (from === null) return isMoving ? null : navigator.after(null);
      const imageId = await navigator.after(from, skips);
      if (!navigator.state.followsQueue) return imageId ?? this.stopAt(from, "This is the last image.");
      // The queue leased it for a press that a later one overtook.
      if (from !== this.state.sheet?.image.id) releaseImage(from).catch(() => {});
      return imageId;
    });
  }

  async previous(): Promise<void> {
    await this.move(async () => {
      const from = this.destination;
      return (await this.navigator.before(from)) ?? this.stopAt(from, "This is the first image.");
    });
  }

  async startOver(): Promise<void> {
    this.options.onCountsChanged();
    await this.move(async () => {
      await Promise.all([this.navigator.startOver(), this.outbox.flush()]);
      return this.navigator.after(null);
    });
  }

  retry(): Promise<void> {
    return this.move(async () => this.destination ?? this.navigator.after(null));
  }

  /** Fetches the open image's state again. With no network, what is on the screen stands. */
  async refresh(): Promise<void> {
    const { sheet } = this.state;
    if (!sheet) return;
    const latest = await fetchLatest(sheet.image.id).catch((error: Error) => {
      if (isGone(error) && this.destination === sheet.image.id) this.bench.tell(error.message);
    });
    if (!latest) return;
    sheet.autosave.receive(latest.annotation);
    this.checkClasses(sheet);
    if (this.state.sheet?.labeller === sheet.labeller) this.set({ sheet: { ...sheet, image: latest.image } });
  }

  /** An object of a class that the page does not know means that someone has added one. */
  private checkClasses({ labeller }: Sheet): void {
    const known = new Set(this.bench.state.classes.map(({ id }) => id));
    if (labeller.labels.objects.some(({ class_id }) => !known.has(class_id))) this.options.onClassesChanged();
  }

  /** A polygon with enough corners is kept, since it may be minutes of work. */
  private settleGesture(): void {
    this.tool?.finish?.();
    this.tool?.cancel();
  }

  /** A press too many must not cancel those before it, whose image may still be loading. */
  private stopAt(imageId: number | null, reason: string): number {
    if (imageId === null || imageId === this.state.sheet?.image.id) throw new Error(reason);
    return imageId;
  }

  private async move(choose: () => Promise<number | null>): Promise<void> {
    const move = ++this.moves;
    const isLatest = () => move === this.moves;
    this.settleGesture();
    this.set({ isMoving: true, problem: null });
    void this.outbox.flush();
    try {
      const chosen = this.choosing.then(choose).then((imageId) => (this.destination = imageId));
      this.choosing = chosen.catch(() => {});
      const imageId = await chosen;
      if (!isLatest()) return;
      if (imageId === null) return this.show(null);
      const wasCached = this.library.has(imageId);
      const loaded = await this.library.record(imageId);
      const sheet = await this.load(loaded);
      if (!isLatest()) return;
      this.show(sheet);
      if (wasCached) void this.refresh();
      this.prefetch(imageId, isLatest).catch(() => {});
    } catch (error) {
      if (!isLatest()) return;
      const { sheet } = this.state;
      const { destination } = this;
      if (sheet && isGone(error) && destination !== null && destination !== sheet.image.id)
        this.navigator.drop(destination);
      if (sheet) this.destination = sheet.image.id;
      if (sheet) this.bench.tell((error as Error).message);
      this.set({ isMoving: false, problem: sheet ? null : (error as Error) });
    }
  }

  private async load({ image, annotation }: Loaded): Promise<Sheet> {
    if (image.project_id !== this.options.projectId)
      throw new Error("This image belongs to another project.");
    const picture = await this.library.picture(image);
    this.bench.tell(null);
    return openSheet(image, picture, this.outbox.open(image.id, annotation), this.bench);
  }

  private show(sheet: Sheet | null): void {
    this.leave();
    sheet?.effort.activity();
    if (sheet) this.camera.fit(sheet.image);
    if (sheet) this.checkClasses(sheet);
    this.bench.set({ masksHidden: false });
    this.set({ sheet, isMoving: false });
    this.outbox.trim();
    this.lease().then(
      (other) => {
        if (!other || this.destination !== sheet?.image.id) return;
        this.bench.tell(`${other} has this image open too. Your work and theirs will be merged.`);
      },
      () => {},
    );
  }

  /** Keeps the queue from giving the open image to anyone else, or names who has it. Saves are safe without it. */
  private async lease(): Promise<string | null> {
    const { sheet } = this.state;
    return sheet && (await leaseImage(sheet.image.id)).open_by;
  }

  /** Hands the open image back, once its work is saved. */
  private leave(): void {
    const { sheet } = this.state;
    if (!sheet) return;
    const { id } = sheet.image;
    this.settleGesture();
    sheet.effort.pause();
    sheet.prompter.leave();
    sheet.autosave
      .savedRevision()
      .then(() => (id === this.destination ? null : releaseImage(id)))
      .catch(() => {});
  }

  private async prefetch(imageId: number, isLatest: () => boolean): Promise<void> {
    const prepares = this.bench.state.mode !== "quick";
    if (prepares) prepareImage(imageId).catch(() => {});
    const [ahead, behind] = await Promise.all([
      this.navigator.ahead(imageId),
      this.navigator.before(imageId),
    ]);
    await this.library.keep([imageId, ...ahead, ...(behind === null ? [] : [behind])], isLatest);
    for (const next of ahead) if (prepares && isLatest()) await prepareImage(next);
  }

  private saveEvents(imageId: number): SaveEvents {
    const { bench, options } = this;
    return {
      clashed: (objects) => {
        const where = imageId === this.destination ? "here" : `in image ${imageId}`;
        bench.tell(
          `Someone else changed ${plural(objects, "object")} that you also changed ${where}. Your edits were kept, and their version is in the history.`,
        );
      },
      saved: ({ orphaned }) => {
        options.onCountsChanged();
        if (orphaned.length === 0) return;
        options.onClassesChanged();
        bench.tell(
          "A class was deleted meanwhile. Its objects are saved: give them another class, or restore it from the trash.",
        );
      },
    };
  }
}
