import { Store } from "../store";
import { type GuessFilter, NO_FILTER, passes } from "./filter";
import { isGuess, type LabelObject, type Labels, withObject, without } from "./labels";
import { markSameThing } from "./overlap";

const UNDO_STEPS = 200;

interface Versions {
  readonly labels: Labels;
  readonly past: readonly Labels[];
  readonly future: readonly Labels[];
  /** The number of steps made and not undone. It counts on when `past` is full. */
  readonly step: number;
  /** It is neither saved nor undone, but lasts as long as the offers that it holds back. */
  readonly filter: GuessFilter;
}

/** One image's labels, with undo. Among them may be offers, which are on this screen only. */
export class LabelDocument extends Store<Versions> {
  private readonly offered = new Set<string>();

  constructor(labels: Labels) {
    super({ labels, past: [], future: [], step: 0, filter: NO_FILTER });
  }

  get labels(): Labels {
    return this.state.labels;
  }

  /** What there is to store. */
  get work(): Labels {
    return without(this.labels, this.isOffer);
  }

  get hasOffers(): boolean {
    return this.labels.objects.some(this.isOffer);
  }

  get hasHadOffers(): boolean {
    return this.offered.size > 0;
  }

  /** It is an offer until the person accepts or corrects it. */
  readonly isOffer = (object: LabelObject): boolean =>
    this.offered.has(object.id) && isGuess(object) && object.origin === null;

  /** Adds those that mark something new. */
  offer(offers: readonly LabelObject[]): void {
    for (const { id } of offers) this.offered.add(id);
    this.amend((labels) => {
      const fresh = offers.filter((offer) => !labels.objects.some((object) => markSameThing(object, offer)));
      return labels.complete ? labels : { ...labels, objects: [...labels.objects, ...fresh] };
    });
  }

  /** Offers that the person asked for, as one undo step. */
  commitWithOffers(labels: Labels, offers: readonly LabelObject[]): void {
    for (const { id } of offers) this.offered.add(id);
    this.commit({ ...labels, objects: [...labels.objects, ...offers] });
  }

  withdrawOffers(): void {
    if (this.hasHadOffers) this.amend((labels) => without(labels, this.isOffer));
    this.offered.clear();
  }

  /** The server knows no filter, so a stored guess that it leaves out could be accepted from elsewhere. */
  dropFilteredGuesses(): void {
    const { labels, filter } = this.state;
    const goes = (object: LabelObject) => !passes(object, filter) && !this.isOffer(object);
    if (labels.objects.some(goes)) this.commit(without(labels, goes));
  }

  /** `labels` with the object in its new shape, which takes the place of any offer of the same thing. */
  reshaped(labels: Labels, object: LabelObject): Labels {
    const next = withObject(labels, object);
    if (this.isOffer(object) || !next.objects.includes(object)) return next;
    return without(next, (other) => this.isOffer(other) && markSameThing(object, other));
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
