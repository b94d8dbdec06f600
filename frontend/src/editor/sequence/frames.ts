import type { Labels } from "../document/labels";
import { Store } from "../store";
import { fetchSequence, type FrameState, type SequenceDetail } from "./requests";

/** The list is fetched this often unasked, to show a colleague's work. */
const IDLE_MS = 5000;
const SOON_MS = 100;
/** A long list is asked for less often. Going by a fetch's time instead, one slow reply would hold back the next for long. */
const REST_MS_A_FRAME = { asked: 0.15, idle: 1 };

interface FramesState {
  /** Null until the server has answered. */
  readonly detail: SequenceDetail | null;
  readonly imageIds: readonly number[];
  readonly states: readonly FrameState[];
  readonly problem: string | null;
}

/** As the server works it out. */
function stateOf({ objects, complete }: Labels): FrameState {
  if (objects.some(({ state }) => state === "suggested")) return "suggested";
  return complete || objects.length > 0 ? "confirmed" : "empty";
}

/** A sequence's frames in order, kept in step with the server. A frame's `index` is its place in these lists. */
export class Frames extends Store<FramesState> {
  private indices = new Map<number, number>();
  private fetching: Promise<void> = Promise.resolve();
  private timer = 0;
  private isWanted = false;

  constructor(
    readonly sequenceId: number,
    private readonly signal: AbortSignal,
    /** Told of the frames whose labels or pixels have changed on the server. */
    private readonly onChanged: (imageIds: readonly number[]) => void,
  ) {
    super({ detail: null, imageIds: [], states: [], problem: null });
    signal.addEventListener("abort", () => clearTimeout(this.timer));
  }

  get count(): number {
    return this.state.imageIds.length;
  }

  /** What one of them is called. */
  get word(): "slice" | "frame" {
    return this.state.detail?.kind === "volume" ? "slice" : "frame";
  }

  indexOf(imageId: number): number | undefined {
    return this.indices.get(imageId);
  }

  /** The server's number for a frame. Unlike an index, it leaves gaps. */
  positionOf(index: number): number {
    return this.state.detail!.frames.positions[index];
  }

  indexAt(position: number): number {
    return Math.max(this.state.detail?.frames.positions.findLastIndex((at) => at <= position) ?? 0, 0);
  }

  /** Shows the person's own work before the server has it. */
  note(imageId: number, labels: Labels): void {
    const [index, state, { states }] = [this.indexOf(imageId), stateOf(labels), this.state];
    if (index !== undefined && states[index] !== state) this.set({ states: states.with(index, state) });
  }

  /** Resolves once the list is at least as new as this call, or `problem` says why it is not. */
  refresh(): Promise<void> {
    return (this.fetching = this.fetching.then(() => this.fetch()));
  }

  /** Many calls make one fetch. */
  refreshSoon(): void {
    if (this.isWanted) return;
    this.isWanted = true;
    const rest = Math.max(SOON_MS, REST_MS_A_FRAME.asked * this.count);
    void this.fetching.then(() => this.isWanted && this.schedule(rest));
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    if (this.signal.aborted) return;
    const isWatched = () => this.isWanted || !document.hidden;
    this.timer = window.setTimeout(() => (isWatched() ? void this.refresh() : this.schedule(IDLE_MS)), delay);
  }

  private async fetch(): Promise<void> {
    clearTimeout(this.timer);
    this.isWanted = false;
    try {
      const detail = await fetchSequence(this.sequenceId);
      if (!this.signal.aborted) this.take(detail);
    } catch (error) {
      this.set({ problem: (error as Error).message });
    }
    this.schedule(Math.max(IDLE_MS, REST_MS_A_FRAME.idle * this.count));
  }

  private take(detail: SequenceDetail): void {
    const [before, now] = [this.state.detail?.frames, detail.frames];
    const changed = now.image_ids.filter((imageId, index) => {
      const was = this.indexOf(imageId);
      if (!before || was === undefined) return false;
      return (
        before.overlay_versions[was] !== now.overlay_versions[index] ||
        before.view_urls[was] !== now.view_urls[index]
      );
    });
    this.indices = new Map(now.image_ids.map((imageId, index) => [imageId, index]));
    if (changed.length > 0) this.onChanged(changed);
    this.set({ detail, imageIds: now.image_ids, states: now.states, problem: null });
  }
}
