import { isGone } from "../../api/errors";
import type { Camera } from "../canvas/camera";
import type { Outbox } from "../saving/outbox";
import { leaseImage, releaseImage } from "../server";
import type { EditorOptions } from "../session/editor";
import type { Workbench } from "../session/workbench";
import { openSheet, type Sheet } from "../sheet/sheet";
import { Store } from "../store";
import { fetchLatest, Library } from "./library";
import type { Navigator } from "./navigator";
import { prefetch } from "./prefetch";

interface PagerState {
  readonly sheet: Sheet | null;
  readonly isMoving: boolean;
  /** Why there is no sheet. With neither a sheet nor a problem, the queue is empty. */
  readonly problem: Error | null;
}

/** Which image is open, and the moves from one to the next. */
export class Pager extends Store<PagerState> {
  /** The image that is open or being opened. */
  destination: number | null;
  private readonly library = new Library();
  /** Counts moves. A move that is no longer the last gives way. */
  private moves = 0;
  /** Each move chooses from where the one before it arrived, so that quick presses add up. */
  private choosing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: EditorOptions,
    private readonly navigator: Navigator,
    private readonly outbox: Outbox,
    private readonly bench: Workbench,
    private readonly camera: Camera,
  ) {
    super({ sheet: null, isMoving: true, problem: null });
    this.destination = options.imageId;
  }

  /** The open image, unless it is on its way out. */
  get steadySheet(): Sheet | null {
    return this.state.isMoving ? null : this.state.sheet;
  }

  open(): Promise<void> {
    return this.move(async () => this.destination ?? this.navigator.after(null));
  }

  close(): void {
    this.moves++;
    this.destination = null;
    this.leave();
    this.library.close();
  }

  next(skips = false): Promise<void> {
    const { isMoving } = this.state;
    return this.move(async () => {
      const { destination: from, navigator } = this;
      if (from === null) return isMoving ? null : navigator.after(null);
      const imageId = await navigator.after(from, skips);
      if (!navigator.state.followsQueue) return imageId ?? this.stopAt(from, "This is the last image.");
      // The queue leased it for a press that a later one overtook.
      if (from !== this.state.sheet?.image.id) releaseImage(from).catch(() => {});
      return imageId;
    });
  }

  /** Goes on once `work` has succeeded, unless the person has moved by themselves meanwhile. */
  async nextAfter(work: () => Promise<void>): Promise<void> {
    const { moves } = this;
    this.set({ isMoving: true });
    try {
      await work();
    } finally {
      if (moves === this.moves) this.set({ isMoving: false });
      void this.refresh();
    }
    if (moves === this.moves) void this.next();
  }

  previous(): Promise<void> {
    return this.move(async () => {
      const from = this.destination;
      return (await this.navigator.before(from)) ?? this.stopAt(from, "This is the first image.");
    });
  }

  /** From labelling's queue to review's, or back. */
  changeQueue(): Promise<void> {
    this.navigator.forget();
    return this.move(() => this.outbox.flush().then(() => this.navigator.after(null)));
  }

  startOver(): Promise<void> {
    this.options.onCountsChanged();
    return this.move(async () => {
      await Promise.all([this.navigator.startOver(), this.outbox.flush()]);
      return this.navigator.after(null);
    });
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

  /** Keeps the queue from giving the open image to anyone else, or names who has it. Saves are safe without it. */
  async renewLease(): Promise<string | null> {
    const { sheet } = this.state;
    const lease = sheet && (await leaseImage(sheet.image.id).catch(() => null));
    return lease?.open_by ?? null;
  }

  lookAhead(): void {
    const { library, moves, navigator, steadySheet } = this;
    if (!steadySheet) return;
    const asksModels = this.bench.state.mode !== "quick";
    prefetch(steadySheet.image.id, navigator, library, asksModels, () => moves === this.moves).catch(
      () => {},
    );
  }

  /** A press too many must not cancel those before it, whose image may still be loading. */
  private stopAt(imageId: number | null, reason: string): number {
    if (imageId === null || imageId === this.state.sheet?.image.id) throw new Error(reason);
    return imageId;
  }

  private async move(choose: () => Promise<number | null>): Promise<void> {
    const move = ++this.moves;
    const isLatest = () => move === this.moves;
    this.state.sheet?.settleGesture();
    this.set({ isMoving: true, problem: null });
    void this.outbox.flush();
    try {
      const chosen = this.choosing.then(choose).then((imageId) => (this.destination = imageId));
      this.choosing = chosen.catch(() => {});
      const imageId = await chosen;
      if (!isLatest()) return;
      if (imageId === null) return this.show(null);
      const wasCached = this.library.has(imageId);
      const sheet = await this.load(imageId);
      if (!isLatest()) return;
      this.show(sheet);
      if (wasCached) void this.refresh();
      this.lookAhead();
    } catch (error) {
      if (isLatest()) this.stay(error as Error);
    }
  }

  private async load(imageId: number): Promise<Sheet> {
    const { image, annotation } = await this.library.record(imageId);
    if (image.project_id !== this.options.projectId)
      throw new Error("This image belongs to another project.");
    const picture = await this.library.picture(image);
    this.bench.tell(null);
    return openSheet(image, picture, this.outbox.open(image.id, annotation), this.bench);
  }

  private show(sheet: Sheet | null): void {
    this.leave();
    this.bench.set({ masksHidden: false });
    this.set({ sheet, isMoving: false });
    this.outbox.trim();
    if (!sheet) return;
    sheet.effort.activity();
    this.camera.fit(sheet.image);
    this.checkClasses(sheet);
    void this.renewLease().then((other) => {
      if (!other || this.destination !== sheet.image.id) return;
      this.bench.tell(`${other} has this image open too. Your work and theirs will be merged.`);
    });
  }

  /** A move has failed. The open image, if there is one, remains. */
  private stay(error: Error): void {
    const {
      destination,
      state: { sheet },
    } = this;
    if (!sheet) return this.set({ isMoving: false, problem: error });
    if (isGone(error) && destination !== null && destination !== sheet.image.id)
      this.navigator.drop(destination);
    this.destination = sheet.image.id;
    this.bench.tell(error.message);
    this.set({ isMoving: false });
  }

  /** Hands the open image back, once its work is saved. */
  private leave(): void {
    const { sheet } = this.state;
    if (!sheet) return;
    const { id } = sheet.image;
    sheet.settleGesture();
    sheet.effort.pause();
    sheet.prompter.leave();
    sheet.autosave
      .savedRevision()
      .then(() => (id === this.destination ? null : releaseImage(id)))
      .catch(() => {});
  }

  /** An object of a class that the page does not know means that someone has added one. */
  private checkClasses({ labeller }: Sheet): void {
    const known = new Set(this.bench.state.classes.map(({ id }) => id));
    if (labeller.labels.objects.some(({ class_id }) => !known.has(class_id))) this.options.onClassesChanged();
  }
}
