import { plural } from "../../components/format";
import type { OpenImage } from "../navigation/openImage";
import type { Pager } from "../navigation/pager";
import type { Outbox } from "../saving/outbox";
import type { Workbench } from "../workbench/workbench";
import { Carrier } from "./carrier";
import { Frames } from "./frames";
import { Playhead } from "./playhead";
import { acceptFrames, dismissFrames, reopenSequence } from "./requests";
import { Tracks } from "./tracks";

/** A step of up to this many frames still shows what happens on the way. */
const GLIMPSED = 5;

/** The sequence that the open image is a frame of, and all that belongs to it. */
export class OpenSequence {
  readonly frames: Frames;
  readonly playhead: Playhead;
  readonly tracks: Tracks;
  readonly carrier: Carrier;
  readonly openedAt = performance.now();
  /** The frames that have been on the screen, or that a quick run through them passed over. */
  readonly seen = new Set<number>();
  /** Counts the times that frames have changed other than by the person's own edits. */
  arrivals = 0;
  private readonly edited = new Set<number>();
  private readonly closing = new AbortController();
  private shown: OpenImage | null = null;
  private stopNoting = () => {};
  /** The models hear of a frame only once the person rests on it. */
  private awaitsRest = false;

  constructor(
    readonly id: number,
    private readonly pager: Pager,
    private readonly bench: Workbench,
    private readonly outbox: Outbox,
  ) {
    const { signal } = this.closing;
    const frames = (this.frames = new Frames(id, signal, (imageIds) => this.takeChanges(imageIds)));
    const playhead = (this.playhead = new Playhead(frames, pager, bench, signal));
    this.tracks = new Tracks(frames, playhead, pager, bench);
    this.carrier = new Carrier(frames, playhead, pager, bench, signal);
    let { imageIds } = frames.state;
    const stops = [
      outbox.onSaved(() => frames.refreshSoon()),
      playhead.subscribe(() => this.restIfSteady()),
      frames.subscribe(() => {
        if (frames.state.imageIds === imageIds) return;
        ({ imageIds } = frames.state);
        playhead.settle();
        void this.tracks.findNeighbour();
      }),
    ];
    signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
    void frames.refresh();
  }

  /** Called whenever the pager's state changes. */
  follow(openImage: OpenImage): void {
    const { labeller, document, image } = openImage;
    if (labeller !== this.shown?.labeller) {
      // The pager has told the models of the first frame itself.
      this.awaitsRest = this.shown !== null;
      this.noteSeen(this.shown?.image.id ?? image.id, image.id);
      this.shown = openImage;
      this.stopNoting();
      this.stopNoting = document.subscribe(() => {
        if (openImage.autosave.state.status === "saved" && !openImage.isEdited()) return;
        this.edited.add(image.id);
        this.frames.note(image.id, document.work);
      });
      this.tracks.arrive(openImage);
    }
    this.playhead.settle();
    this.restIfSteady();
  }

  close(): void {
    this.closing.abort();
    this.stopNoting();
    this.tracks.close();
  }

  /** Resolves once the server has all of the person's work on it. Throws if it cannot. */
  async save(): Promise<void> {
    const { frames, outbox, pager } = this;
    await pager.settle();
    const stuck = outbox.state.unsent.find(
      ({ image, state }) => state.problem && frames.indexOf(image.id) !== undefined,
    );
    if (stuck) throw new Error(`Your changes must be saved first. ${stuck.state.problem}`);
  }

  /** Confirms the suggestions in the selected range: the selected object's or, with none, all. */
  acceptRange(): Promise<void> {
    const { range } = this.playhead;
    if (range) this.pager.steadyImage?.document.dropFilteredGuesses();
    return this.change(range, acceptFrames, "accepted");
  }

  /** Whether suggestions can only have come to the open frame from later ones. */
  get isCarriedBack(): boolean {
    return this.frames.state.states.indexOf("confirmed") > this.playhead.state.index;
  }

  /** Removes them likewise. With no range, from the open frame onward, the way that they were carried. */
  dismissRange(): Promise<void> {
    const { playhead, frames } = this;
    const { index } = playhead.state;
    const onward = this.isCarriedBack ? ([0, index] as const) : ([index, frames.count - 1] as const);
    this.carrier.stop();
    return this.change(playhead.range ?? onward, dismissFrames, "removed");
  }

  /** Makes these frames, or all, unfinished again. */
  async reopen(imageIds: number[] | null = null): Promise<void> {
    await this.save();
    await reopenSequence(this.id, imageIds);
    await this.frames.refresh();
  }

  private async change(range: readonly [number, number] | null, send: typeof dismissFrames, done: string) {
    const { bench, carrier, frames, playhead, tracks } = this;
    // A range needs no frame in sight, so a key that is pressed while one is on its way still counts.
    if (!range || this.pager.state.isMoving || frames.count === 0) return;
    const [first, last] = range.map((index) => frames.positionOf(index));
    const chosen = tracks.chosen;
    if (chosen?.length === 0) return bench.tell(`The selected object is on this ${frames.word} only.`);
    playhead.set({ anchor: null });
    try {
      await this.save();
      while (send === dismissFrames && carrier.isBusy) await carrier.nextChange();
      const { masks } = await send(this.id, { first, last, tracks: chosen });
      await frames.refresh();
      if (this.closing.signal.aborted) return;
      bench.tell(
        `${plural(masks, "suggestion")} ${done}, on ${frames.word}s ${range[0] + 1} to ${range[1] + 1}.`,
      );
    } catch (error) {
      bench.tell((error as Error).message);
    }
  }

  private noteSeen(from: number, to: number): void {
    const { frames, seen } = this;
    const [first, last] = [from, to].map((imageId) => frames.indexOf(imageId) ?? 0).sort((a, b) => a - b);
    if (last - first <= GLIMPSED)
      for (const imageId of frames.state.imageIds.slice(first, last)) seen.add(imageId);
    seen.add(to);
  }

  private restIfSteady(): void {
    const { pager } = this;
    if (!this.awaitsRest || !pager.state.isSeen || !pager.steadyImage || this.playhead.state.isLed) return;
    this.awaitsRest = false;
    pager.beginWork(pager.steadyImage);
  }

  private takeChanges(imageIds: readonly number[]): void {
    const { pager } = this;
    pager.library.forget(imageIds);
    if (imageIds.some((imageId) => !this.edited.has(imageId))) this.arrivals++;
    if (imageIds.some((imageId) => imageId === pager.state.openImage?.image.id)) void pager.refresh();
  }
}
