import { clamp } from "../geometry";
import type { OpenImage } from "../navigation/openImage";
import type { Pager } from "../navigation/pager";
import { Store } from "../store";
import type { Workbench } from "../workbench/workbench";
import type { Frames } from "./frames";
import { ReadAhead } from "./readAhead";

interface PlayheadState {
  /** The frame that is on the screen, or on its way there. */
  readonly index: number;
  readonly heading: 1 | -1;
  /** The other end of the selected range. */
  readonly anchor: number | null;
  /** A model's progress moves it, until the person does anything. */
  readonly isLed: boolean;
}

const nextPaint = () => new Promise((painted) => requestAnimationFrame(painted));

function isInGesture({ tools }: OpenImage): boolean {
  return Object.values(tools).some(({ isBusy }) => isBusy);
}

/**
 * Where the person is in a sequence. It moves at once, and the screen follows as fast as it can, passing over the
 * frames that it has no time for. A frame is never taken from under a person who is working on it.
 */
export class Playhead extends Store<PlayheadState> {
  private readonly readAhead: ReadAhead;
  private isTurning = false;
  /** The image that is being fetched for the screen. */
  private coming: number | null = null;
  /** Whether the open frame has been edited since the last move was asked for. */
  private isEditedSince = () => false;

  constructor(
    private readonly frames: Frames,
    private readonly pager: Pager,
    private readonly bench: Workbench,
    private readonly signal: AbortSignal,
  ) {
    super({ index: 0, heading: 1, anchor: null, isLed: false });
    this.readAhead = new ReadAhead(pager.library);
    signal.addEventListener("abort", () => this.readAhead.stop());
  }

  /** The first and last index, both included. */
  get range(): readonly [number, number] | null {
    const { index, anchor } = this.state;
    return anchor === null ? null : [Math.min(index, anchor), Math.max(index, anchor)];
  }

  /** The person's own move. */
  goTo(index: number): void {
    if (this.state.isLed) this.set({ isLed: false });
    if (!this.move(index) && this.pager.state.openImage?.tools.polygon.isBusy)
      this.bench.tell("Close the outline with Enter, or drop it with Esc, before you move on.");
  }

  step(by: number): void {
    if (by !== 0) this.goTo(this.state.index + by);
  }

  /** A model's move. */
  lead(index: number): void {
    if (this.state.isLed && (this.isEditedSince() || !this.move(index))) this.set({ isLed: false });
  }

  beLed(): void {
    this.watchForEdits();
    this.set({ isLed: true });
  }

  /** Takes its place from the open image, after the list or the image has changed by other means. */
  settle(): void {
    const { openImage } = this.pager.state;
    const index = openImage ? this.frames.indexOf(openImage.image.id) : undefined;
    if (index === undefined || this.isTurning) return;
    if (index !== this.state.index) this.set({ index });
    this.plan();
  }

  private move(wanted: number): boolean {
    const { frames, pager } = this;
    const { openImage, isMoving } = pager.state;
    if (!openImage || isMoving || frames.count === 0 || isInGesture(openImage)) return false;
    const index = clamp(wanted, 0, frames.count - 1);
    if (index === this.state.index) return true;
    this.watchForEdits();
    pager.wantedFrame = frames.state.imageIds[index];
    this.set({ index, heading: index > this.state.index ? 1 : -1 });
    if (!this.isTurning) void this.turn();
    return true;
  }

  private watchForEdits(): void {
    const { document } = this.pager.state.openImage!;
    const { step } = document.state;
    this.isEditedSince = () => document.state.step !== step;
  }

  private async turn(): Promise<void> {
    const { pager, signal } = this;
    const { moves } = pager;
    this.isTurning = true;
    try {
      while (pager.isTurning) {
        const frame = await pager.load((this.coming = pager.wantedFrame!));
        if (signal.aborted || moves !== pager.moves || !pager.isTurning) break;
        if (isInGesture(pager.state.openImage!) || this.isEditedSince()) {
          this.set({ isLed: false });
          break;
        }
        pager.showFrame(frame);
        this.watchForEdits();
        this.plan();
        await nextPaint();
      }
    } catch (error) {
      if (!signal.aborted) this.bench.tell((error as Error).message);
      this.frames.refreshSoon();
    }
    this.isTurning = false;
    this.coming = null;
    if (signal.aborted) return;
    pager.wantedFrame = null;
    this.settle();
  }

  private plan(): void {
    const { openImage, isMoving } = this.pager.state;
    if (!openImage || isMoving) return;
    const { index, heading } = this.state;
    const inUse = [openImage.image.id, ...(this.coming === null ? [] : [this.coming])];
    this.readAhead.plan(this.frames.state.imageIds, index, heading, openImage.image, inUse);
  }
}
