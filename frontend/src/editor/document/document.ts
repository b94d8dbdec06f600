import { Store } from "../store";
import type { Labels } from "./labels";

const UNDO_STEPS = 200;

interface Versions {
  readonly labels: Labels;
  readonly past: readonly Labels[];
  readonly future: readonly Labels[];
  /** The number of steps made and not undone. It counts on when `past` is full. */
  readonly step: number;
}

/** One image's labels, with undo. */
export class LabelDocument extends Store<Versions> {
  constructor(labels: Labels) {
    super({ labels, past: [], future: [], step: 0 });
  }

  get labels(): Labels {
    return this.state.labels;
  }

  /** Makes one undo step. */
  commit(labels: Labels): void {
    const { past, step } = this.state;
    this.set({ labels, past: [...past.slice(1 - UNDO_STEPS), this.labels], future: [], step: step + 1 });
  }

  /**
   * Brings in something that is no step of the person's: a model's reply, or a colleague's save. It changes
   * every version, so that undo and redo neither lose it nor stop at it.
   */
  amend(change: (labels: Labels) => Labels): void {
    const { labels, past, future } = this.state;
    this.set({ labels: change(labels), past: past.map(change), future: future.map(change) });
  }

  undo(): void {
    const { labels, past, future, step } = this.state;
    const previous = past.at(-1);
    if (previous)
      this.set({ labels: previous, past: past.slice(0, -1), future: [...future, labels], step: step - 1 });
  }

  redo(): void {
    const { labels, past, future, step } = this.state;
    const next = future.at(-1);
    if (next)
      this.set({ labels: next, past: [...past, labels], future: future.slice(0, -1), step: step + 1 });
  }
}
