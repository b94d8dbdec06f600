import { isGone } from "../../api/errors";
import type { Camera } from "../canvas/camera";
import type { Autosave } from "../saving/autosave";
import type { Outbox } from "../saving/outbox";
import { leaseImage, prepareImage, releaseImage } from "../server";
import type { Workbench } from "../workbench/workbench";
import { createOpenImage, type OpenImage } from "./openImage";
import { Store } from "../store";
import { Library } from "./library";
import type { Navigator } from "./navigator";
import { prefetch } from "./prefetch";

export interface PagerOptions {
  readonly projectId: number;
  /** Null asks the queue. */
  readonly imageId: number | null;
  readonly onClassesChanged: () => void;
  readonly onCountsChanged: () => void;
}

/** Nobody takes in an image in less. It is also the longest gap that systems count as a double click. */
export const LOOK_MS = 500;

interface PagerState {
  readonly openImage: OpenImage | null;
  readonly isMoving: boolean;
  /** The open image has been on the screen, as it is, for long enough to be looked at. */
  readonly isSeen: boolean;
  /** Why no image is open. With neither an image nor a problem, the queue is empty. */
  readonly problem: Error | null;
}

/** Which image is open, and the moves from one to the next. */
export class Pager extends Store<PagerState> {
  /** The item of the queue or the gallery that is open or being opened: an image, or a sequence by one of its frames. */
  destination: number | null;
  /** The frame of the open sequence that the person has asked for. */
  wantedFrame: number | null = null;
  /** Counts moves. A move that is no longer the last gives way. */
  moves = 0;
  readonly library = new Library();
  /** The `destination` that is open. It stays while the person moves between frames. */
  private item: number | null = null;
  /** Frames that were left while a model was answering about them. */
  private readonly awaiting = new Map<number, OpenImage>();
  private looking = 0;
  /** Each move chooses from where the one before it arrived, so that quick presses add up. */
  private choosing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: PagerOptions,
    private readonly navigator: Navigator,
    private readonly outbox: Outbox,
    private readonly bench: Workbench,
    private readonly camera: Camera,
  ) {
    super({ openImage: null, isMoving: true, isSeen: false, problem: null });
    this.destination = options.imageId;
  }

  /** The open image, unless it is on its way out. */
  get steadyImage(): OpenImage | null {
    return this.state.isMoving || this.isTurning ? null : this.state.openImage;
  }

  /** Another frame is on its way to the screen. */
  get isTurning(): boolean {
    return this.wantedFrame !== null && this.wantedFrame !== this.state.openImage?.image.id;
  }

  /** The open image, if the person can have seen it. A press that comes sooner was meant for the one before. */
  get seenImage(): OpenImage | null {
    const { steadyImage } = this;
    return this.state.isSeen || steadyImage?.isEdited() ? steadyImage : null;
  }

  open(): Promise<void> {
    return this.move(async () => this.destination ?? this.navigator.after(null));
  }

  close(): void {
    this.moves++;
    this.destination = null;
    this.leave();
    this.library.close();
    clearTimeout(this.looking);
  }

  /** The tab closes or loads another page, which leaves no time to wait for the save. */
  leavePage(): void {
    const { openImage } = this.state;
    if (!openImage) return;
    openImage.settleGesture();
    releaseImage(this.item!).catch(() => {});
  }

  async goTo(imageId: number): Promise<void> {
    if (imageId !== this.steadyImage?.image.id) await this.move(async () => imageId);
  }

  next(skips = false): Promise<void> {
    const { isMoving } = this.state;
    return this.move(async () => {
      const { destination: from, navigator } = this;
      if (from === null) return isMoving ? null : navigator.after(null);
      const imageId = await navigator.after(from, skips);
      if (!navigator.state.followsQueue) return imageId ?? this.stopAt(from, "This is the last image.");
      // The queue leased it for a press that a later one overtook.
      if (from !== this.item) releaseImage(from).catch(() => {});
      return imageId;
    });
  }

  /** Goes on once `work` has succeeded, unless the person has moved by themselves meanwhile. */
  async nextAfter(work: () => Promise<void>, skips = false): Promise<void> {
    const { moves } = this;
    this.set({ isMoving: true });
    try {
      await work();
    } finally {
      if (moves === this.moves) this.set({ isMoving: false });
      void this.refresh();
    }
    if (moves === this.moves) void this.next(skips);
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
    const { openImage } = this.state;
    if (!openImage) return;
    const latest = await this.library.renew(openImage.image.id).catch((error: Error) => {
      if (isGone(error) && this.steadyImage?.labeller === openImage.labeller) this.bench.tell(error.message);
    });
    if (!latest) return;
    const { arrivals } = openImage.autosave;
    openImage.autosave.receive(latest.annotation);
    this.checkClasses(openImage);
    const hasNewView = latest.image.view_url !== openImage.image.view_url;
    const source = hasNewView
      ? await this.library.sourceAgain(latest.image).catch(() => null)
      : openImage.source;
    if (!source || this.state.openImage?.labeller !== openImage.labeller) return;
    this.set({ openImage: { ...openImage, image: latest.image, source } });
    if (openImage.autosave.arrivals !== arrivals) this.beginLook();
  }

  /** Keeps the queue from giving the open image to anyone else, or names who has it. Saves are safe without it. */
  async renewLease(): Promise<string | null> {
    const lease = this.item === null ? null : await leaseImage(this.item).catch(() => null);
    return lease?.open_by ?? null;
  }

  /** The person has opened the image, or come to rest on the frame. */
  beginWork({ effort, labeller }: OpenImage): void {
    effort.activity();
    // The queue brings a finished image to Label only for the masks of its boxes and points.
    if (this.navigator.state.followsQueue && this.bench.state.mode === "label" && labeller.labels.complete)
      void labeller.askForMasks();
    this.lookAhead();
  }

  lookAhead(): void {
    const { library, moves, navigator, steadyImage } = this;
    if (!steadyImage) return;
    void this.bringOffers(steadyImage);
    const asksModels = this.bench.state.mode !== "quick";
    const { id, sequence_id } = steadyImage.image;
    // A sequence reads its own frames ahead.
    if (!sequence_id)
      prefetch(id, navigator, library, asksModels, () => moves === this.moves).catch(() => {});
    else if (asksModels) prepareImage(id).catch(() => {});
  }

  /** Shows another frame of the open sequence. The view stays, and nothing is asked of the server. */
  showFrame(frame: OpenImage): void {
    const left = this.state.openImage!;
    void this.putDown(left);
    this.awaiting.set(left.image.id, left);
    for (const [imageId, { prompter }] of this.awaiting) if (prompter.isIdle) this.awaiting.delete(imageId);
    if (frame.image.width !== left.image.width || frame.image.height !== left.image.height)
      this.camera.fit(frame.image);
    this.beginLook({ openImage: frame });
    this.outbox.trim();
    this.checkClasses(frame);
  }

  /** Resolves when every answer that the open item's frames wait for has come, and all work has been sent. */
  async settle(): Promise<void> {
    const { openImage } = this.state;
    openImage?.settleGesture();
    await Promise.all([openImage, ...this.awaiting.values()].map((frame) => frame?.prompter.answered()));
    await this.outbox.flush();
  }

  /** The labels of an image that need not be open. */
  async autosaveOf(imageId: number): Promise<Autosave> {
    const { image, annotation } = await this.library.record(imageId);
    return this.outbox.open(image, annotation);
  }

  async load(imageId: number): Promise<OpenImage> {
    const { image, annotation } = await this.library.record(imageId);
    if (image.project_id !== this.options.projectId)
      throw new Error("This image belongs to another project.");
    const source = await this.library.source(image);
    this.bench.tell(null);
    const autosave = this.outbox.open(image, annotation);
    // The next click must build on the answer that is still to come.
    const left = this.awaiting.get(imageId);
    if (left?.autosave === autosave) return { ...left, image, source };
    return createOpenImage(image, source, autosave, this.bench, () => this.state.isSeen);
  }

  /** A press too many must not cancel those before it, whose image may still be loading. */
  private stopAt(imageId: number | null, reason: string): number {
    if (imageId === null || imageId === this.item) throw new Error(reason);
    return imageId;
  }

  private async move(choose: () => Promise<number | null>): Promise<void> {
    const move = ++this.moves;
    const isLatest = () => move === this.moves;
    this.state.openImage?.settleGesture();
    this.wantedFrame = null;
    this.set({ isMoving: true, problem: null });
    void this.outbox.flush();
    try {
      const chosen = this.choosing.then(choose).then((imageId) => (this.destination = imageId));
      this.choosing = chosen.catch(() => {});
      const imageId = await chosen;
      if (!isLatest()) return;
      if (imageId === null) return this.show(null);
      const wasCached = this.library.has(imageId);
      const openImage = await this.load(imageId);
      if (!isLatest()) return;
      this.show(openImage);
      if (wasCached) void this.refresh();
      this.beginWork(openImage);
    } catch (error) {
      if (isLatest()) this.stay(error as Error);
    }
  }

  private show(openImage: OpenImage | null): void {
    if (
      openImage?.image.sequence_id &&
      openImage.image.sequence_id === this.state.openImage?.image.sequence_id
    ) {
      this.destination = this.item;
      this.showFrame(openImage);
      return this.set({ isMoving: false });
    }
    this.leave();
    this.bench.set({ masksHidden: false });
    this.item = openImage?.image.id ?? null;
    this.beginLook({ openImage, isMoving: false });
    this.outbox.trim();
    if (!openImage) return;
    this.camera.fit(openImage.image);
    this.checkClasses(openImage);
    void this.renewLease().then((other) => {
      if (!other || this.destination !== openImage.image.id) return;
      this.bench.tell(`${other} has this image open too. Your work and theirs will be merged.`);
    });
  }

  /** Offers come neither under a gesture that has begun nor out of view, and are then looked at like a new image. */
  private async bringOffers({ offers, tools }: OpenImage): Promise<void> {
    const wouldBeSeen = () =>
      this.steadyImage !== null &&
      this.camera.showsWholeImage &&
      !Object.values(tools).some(({ isBusy }) => isBusy);
    if (await offers.bring(wouldBeSeen)) this.beginLook();
  }

  private beginLook(at: Partial<PagerState> = {}): void {
    clearTimeout(this.looking);
    this.set({ ...at, isSeen: false });
    this.looking = window.setTimeout(() => this.set({ isSeen: true }), LOOK_MS);
  }

  /** A move has failed. The open image, if there is one, remains. */
  private stay(error: Error): void {
    const {
      destination,
      state: { openImage },
    } = this;
    if (!openImage) return this.set({ isMoving: false, problem: error });
    if (isGone(error) && destination !== null && destination !== this.item) this.navigator.drop(destination);
    this.destination = this.item;
    this.bench.tell(error.message);
    this.set({ isMoving: false });
  }

  /** Hands the open image back, once its work is saved. */
  private leave(): void {
    const { item } = this;
    const { openImage } = this.state;
    if (!openImage || item === null) return;
    for (const { prompter } of [openImage, ...this.awaiting.values()]) prompter.leave();
    this.awaiting.clear();
    this.putDown(openImage)
      .then(() => (item === this.destination || openImage.autosave.state.problem ? null : releaseImage(item)))
      .catch(() => {});
  }

  private putDown(openImage: OpenImage): Promise<void> {
    openImage.settleGesture();
    openImage.document.dropFilteredGuesses();
    openImage.effort.pause();
    openImage.offers.stop();
    return openImage.autosave.flush();
  }

  /** An object of a class that the page does not know means that someone has added one. */
  private checkClasses({ labeller }: OpenImage): void {
    const known = new Set(this.bench.state.classes.map(({ id }) => id));
    if (labeller.labels.objects.some(({ class_id }) => !known.has(class_id))) this.options.onClassesChanged();
  }
}
