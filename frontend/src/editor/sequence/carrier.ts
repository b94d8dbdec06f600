import { ApiError } from "../../api/errors";
import { withObjects } from "../document/labels";
import { confirmed } from "../document/provenance";
import type { OpenImage } from "../navigation/openImage";
import type { Pager } from "../navigation/pager";
import { Store } from "../store";
import type { Workbench } from "../workbench/workbench";
import type { Frames } from "./frames";
import type { Playhead } from "./playhead";
import { cancelJob, type CarryJob, type Direction, fetchJob, propagate, type Propagation } from "./requests";
import { giveTrack, type Sighting, trackFor } from "./tracks";

const POLL_MS = 200;
const RETRY_MS = 2000;

/** Where one object, or all, went no further. */
export interface Halt {
  readonly imageId: number;
  readonly direction: "forward" | "backward";
  readonly reason: Propagation["stops"][number]["reason"] | "stopped";
  /** Null for `stopped`, which is said once for all. */
  readonly carried: Sighting | null;
}

interface Run {
  readonly direction: Direction;
  /** By track. */
  readonly carried: ReadonlyMap<string, Sighting>;
  job: CarryJob;
  isReplaced?: boolean;
}

interface CarrierState {
  /** Saving, before a run. */
  readonly isStarting: boolean;
  /** Oldest first. */
  readonly runs: readonly Run[];
  /** Of the runs that have ended since the person last looked. */
  readonly halts: readonly Halt[];
}

const isActive = ({ state }: CarryJob) => state === "queued" || state === "running";

/** Has the server carry objects from the open frame to the others, and watches it do so. */
export class Carrier extends Store<CarrierState> {
  constructor(
    private readonly frames: Frames,
    private readonly playhead: Playhead,
    private readonly pager: Pager,
    private readonly bench: Workbench,
    private readonly signal: AbortSignal,
  ) {
    super({ isStarting: false, runs: [], halts: [] });
  }

  get isBusy(): boolean {
    return this.state.isStarting || this.state.runs.length > 0;
  }

  /** A clip is watched from its start, while the easiest slice of a volume is in its middle. */
  get usualDirection(): Direction {
    const kind = this.frames.state.detail?.kind;
    if (kind === "volume" || kind === "stack") return "both";
    return this.playhead.state.index === this.frames.count - 1 ? "backward" : "forward";
  }

  /** Carries the selected objects or, with none, all in sight. That confirms them. */
  async start(direction = this.usualDirection): Promise<void> {
    const { bench, frames, pager, playhead, signal } = this;
    const openImage = pager.steadyImage;
    if (!openImage || this.state.isStarting || frames.count === 0) return;
    const { index } = playhead.state;
    this.set({ isStarting: true, halts: [] });
    try {
      const objects = await this.saveSources(openImage);
      if (!this.state.isStarting || signal.aborted) return;
      const imageId = openImage.image.id;
      const carried = new Map(objects.map((object) => [object.track, { imageId, object }]));
      await this.replaceRuns(direction, carried);
      const job = await propagate(imageId, { direction, objects: objects.map(({ id }) => id) });
      const run = { direction, carried, job };
      const wasStopped = !this.state.isStarting;
      this.set({ runs: [...this.state.runs, run] });
      if (wasStopped) this.stop();
      // Both ways are done in turns, and a screen that jumped to and fro would show neither.
      else if (direction !== "both" && index === playhead.state.index) playhead.beLed();
      void this.watch(run);
    } catch (error) {
      bench.tell((error as Error).message);
    } finally {
      this.set({ isStarting: false });
    }
  }

  /** The person stays on the frame that made them stop it. */
  stop(): void {
    this.set({ isStarting: false });
    this.playhead.set({ isLed: false });
    for (const { job } of this.state.runs)
      cancelJob(job.id).catch((error: Error) => this.bench.tell(error.message));
  }

  private async saveSources(openImage: OpenImage): Promise<Sighting["object"][]> {
    const { labeller, document, prompter, autosave } = openImage;
    const { word } = this.frames;
    openImage.settleGesture();
    if (this.bench.state.continued)
      throw new Error(`The selected object is not on this ${word}. Draw it, or press Esc to carry all.`);
    const { selection, visibleObjects } = labeller;
    const chosen = new Set((selection.length > 0 ? selection : visibleObjects).map(({ id }) => id));
    await prompter.answered();
    const sources = () => labeller.labels.objects.filter(({ id, mask }) => mask && chosen.has(id));
    if (sources().length === 0) throw new Error(`Outline an object on this ${word} first.`);

    const waiting = sources().filter(({ state }) => state === "suggested");
    if (waiting.length > 0) document.commit(withObjects(labeller.labels, waiting.map(confirmed)));
    // The halves of a split object have one track, and are two things from here on.
    const tracks = new Set<string>();
    for (const object of sources()) {
      const track = trackFor(object.track && tracks.has(object.track) ? { ...object, track: null } : object);
      if (track !== object.track) giveTrack(document, object.id, track);
      tracks.add(track);
    }
    await autosave.flush();
    const { problem } = autosave.state;
    if (problem !== null) throw new Error(`Your changes must be saved first. ${problem}`);
    return sources().map((object) => ({ ...object, track: trackFor(object) }));
  }

  /** A run that the new one will do again would only slow it down. */
  private async replaceRuns(direction: Direction, carried: Run["carried"]): Promise<void> {
    for (const run of this.state.runs) {
      const isCovered = direction === "both" || direction === run.direction;
      if (!isCovered || ![...run.carried.keys()].every((track) => carried.has(track))) continue;
      run.isReplaced = true;
      await cancelJob(run.job.id);
    }
  }

  private async watch(run: Run): Promise<void> {
    const { bench, frames, playhead, signal } = this;
    const isNewest = () => run === this.state.runs.at(-1);
    for (let delay = POLL_MS; isActive(run.job);) {
      await new Promise((later) => setTimeout(later, delay));
      if (signal.aborted) return;
      const before = run.job.result;
      try {
        run.job = await fetchJob(run.job.id);
        delay = POLL_MS;
      } catch (error) {
        const { message } = error as Error;
        const mends = error instanceof ApiError && error.isTemporary;
        run.job = mends ? { ...run.job, message } : { ...run.job, state: "failed", error: message };
        delay = RETRY_MS;
      }
      this.set({ runs: [...this.state.runs] });
      const { result } = run.job;
      if (!result || (result.first === before?.first && result.last === before.last)) continue;
      // The list says which frames have changed, and the open one is then fetched again.
      frames.refreshSoon();
      if (!isNewest() || !playhead.state.isLed) continue;
      const index = frames.indexAt(run.direction === "forward" ? result.last : result.first);
      this.pager.library.forget([frames.state.imageIds[index]]);
      playhead.lead(index);
    }
    await frames.refresh();
    if (signal.aborted) return;
    if (isNewest()) playhead.set({ isLed: false });
    if (run.job.error) bench.tell(run.job.error);
    const halts = run.isReplaced ? [] : this.haltsOf(run);
    this.set({
      runs: this.state.runs.filter((other) => other !== run),
      halts: [...this.state.halts, ...halts],
    });
  }

  private haltsOf({ job: { result }, direction, carried }: Run): Halt[] {
    if (!result) return [];
    const { frames } = this;
    const halts = result.stops.map(({ image_id, direction, reason, track }): Halt => {
      return { imageId: image_id, direction, reason, carried: carried.get(track) ?? null };
    });
    for (const side of direction === "both" ? (["backward", "forward"] as const) : [direction]) {
      if (halts.filter((halt) => halt.direction === side).length === carried.size) continue;
      const imageId = frames.state.imageIds[frames.indexAt(side === "forward" ? result.last : result.first)];
      halts.push({ imageId, direction: side, reason: "stopped", carried: null });
    }
    return halts;
  }
}
