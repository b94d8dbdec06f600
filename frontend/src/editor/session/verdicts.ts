import { isGuess } from "../document/labels";
import type { OpenImage } from "../navigation/openImage";
import { LOOK_MS, type Pager } from "../navigation/pager";
import type { OpenSequence } from "../sequence/openSequence";
import { doubtsOf, finishWhole, reviewWhole } from "../sequence/wholeVerdicts";
import { type ImageName, reviewImage, withdrawReview } from "../server";
import { Store } from "../store";
import type { Workbench } from "../workbench/workbench";

interface Verdict {
  /** As on its button. */
  readonly label: string;
  readonly image: ImageName;
  /** The pager's count of moves, once the verdict had set it moving. */
  readonly move: number;
  /** Of a verdict on one frame: the frame that it led to. */
  readonly nextFrame?: number;
  takeBack(reopened: OpenImage): Promise<unknown> | void;
}

/** What a person can say of the open image or sequence, once they have seen it. Each goes on to the next. */
export class Verdicts extends Store<{ readonly last: Verdict | null }> {
  constructor(
    private readonly pager: Pager,
    private readonly bench: Workbench,
    private readonly onCountsChanged: () => void,
    private readonly openSequence: () => OpenSequence | null,
  ) {
    super({ last: null });
  }

  /** The verdict that led to the open image. */
  get undoable(): Verdict | null {
    const { last } = this.state;
    const isNext = last?.nextFrame === undefined || last.nextFrame === this.frame;
    return last?.move === this.pager.moves && isNext ? last : null;
  }

  /** Every object is marked, on the image or on all frames of its sequence. From a reviewer, that accepts it. */
  finish(acceptsSuggestions: boolean): void {
    const { bench, pager } = this;
    const sequence = this.openSequence();
    if (!sequence || !acceptsSuggestions) return this.finishImage(acceptsSuggestions);
    const isSeen = sequence.frames.count > 0 && performance.now() - sequence.openedAt >= LOOK_MS;
    const { openImage, isMoving } = pager.state;
    if (!isSeen || isMoving || !openImage?.labeller.readyToAccept()) return;
    openImage.settleGesture();
    if (sequence.carrier.isBusy) bench.tell("Masks are still coming. Wait for them, or press Esc to stop.");
    else if (bench.state.mode === "review")
      this.review("accept").catch((error: Error) => bench.tell(error.message));
    else if (doubtsOf(sequence).length > 0) bench.set({ dialog: "finish" });
    else void this.finishSequence(sequence);
  }

  async finishSequence(sequence: OpenSequence): Promise<void> {
    const { bench, pager } = this;
    const { image, labeller, document } = pager.state.openImage!;
    // Offers, and the filter that leaves guesses out, are on this screen only.
    if (document.hasOffers || labeller.objects.length < labeller.labels.objects.length) labeller.finish(true);
    let finished: number[] = [];
    this.set({ last: null });
    try {
      // The queue would bring a sequence with bare boxes back for their masks, again and again.
      await pager.nextAfter(async () => void (finished = await finishWhole(sequence)), !labeller.isQuickPass);
    } catch (error) {
      return bench.tell((error as Error).message);
    }
    this.onCountsChanged();
    sequence.frames.refreshSoon();
    const takeBack = () => this.openSequence()!.reopen(finished);
    this.set({ last: { label: "Finish", image, move: pager.moves, takeBack } });
  }

  /** As `finish`, for the open image or frame alone. */
  finishImage(acceptsSuggestions: boolean): void {
    const { bench } = this;
    const openImage = this.pager.seenImage;
    if (!openImage || (acceptsSuggestions && !openImage.labeller.readyToAccept())) return;
    openImage.settleGesture();
    const { labeller } = openImage;
    const { objects } = labeller;
    const { complete } = labeller.labels;
    if (bench.state.mode === "review") {
      // Left as a suggestion, the mask of an object that the reviewer added would be missing from exports.
      if (complete && labeller.hasSuggestions) labeller.finish(true);
      return void this.review("accept").catch((error: Error) => bench.tell(error.message));
    }
    // One key too many must not turn an image that nobody has looked at into a true negative.
    if (!complete && !objects.some((object) => acceptsSuggestions || !isGuess(object))) {
      return bench.tell("Nothing is marked. Press X if there is nothing here, or F to skip the image.");
    }
    this.complete(openImage, "Finish", acceptsSuggestions);
  }

  nothingHere(): void {
    const { bench } = this;
    const openImage = this.pager.seenImage;
    if (!openImage || bench.state.mode === "review") return;
    openImage.settleGesture();
    if (!openImage.labeller.labels.objects.every(isGuess)) {
      return bench.tell("This image has marked objects. Delete them first if there is nothing here.");
    }
    this.complete(openImage, "Nothing here", false);
  }

  /** Throws if the verdict is not stored, as when the image has changed since the reviewer saw it. */
  async review(verdict: "accept" | "send_back", comment = ""): Promise<void> {
    const { pager } = this;
    const sequence = this.openSequence();
    if (sequence) {
      this.set({ last: null });
      await pager.nextAfter(() => reviewWhole(sequence, verdict, comment));
      return this.onCountsChanged();
    }
    const openImage = pager.seenImage;
    if (!openImage) throw new Error("The image has just changed. Look at it, then try again.");
    openImage.settleGesture();
    const { image, autosave } = openImage;
    const decision = verdict === "accept" && openImage.isEdited() ? "fix" : verdict;
    this.set({ last: null });
    await pager.nextAfter(async () => {
      await reviewImage(image.id, { revision: await autosave.seenRevision(), decision, comment });
      this.onCountsChanged();
    });
    const label = verdict === "accept" ? "Accept" : "Send back";
    this.set({ last: { label, image, move: pager.moves, takeBack: () => withdrawReview(image.id) } });
  }

  /** Goes back to the image, and takes the verdict back in sight of the person. */
  async undo(): Promise<void> {
    const { undoable: verdict, pager } = this;
    if (!verdict) return;
    this.set({ last: null });
    await pager.goTo(verdict.image.id);
    const reopened = pager.steadyImage;
    try {
      if (reopened?.image.id !== verdict.image.id) throw new Error("The image could not be opened.");
      await verdict.takeBack(reopened);
      this.bench.tell(`“${verdict.label}” was undone.`);
      this.onCountsChanged();
      await pager.refresh();
    } catch (error) {
      this.bench.tell(`“${verdict.label}” was not undone. ${(error as Error).message}`);
      this.set({ last: { ...verdict, move: pager.moves } });
    }
  }

  private complete({ image, document, labeller }: OpenImage, label: string, accepts: boolean): void {
    const wasComplete = document.labels.complete;
    labeller.finish(accepts);
    const { step } = document.state;
    // The queue would bring an image with bare boxes back for its masks, again and again.
    const skips = !labeller.isQuickPass && document.labels.objects.some(({ mask }) => mask === null);
    const sequence = this.openSequence();
    if (sequence) sequence.playhead.step(1);
    else void this.pager.next(skips);
    const takeBack = (reopened: OpenImage) => {
      if (reopened.document === document && document.state.step === step) document.undo();
      else if (!wasComplete) reopened.labeller.reopen();
    };
    const nextFrame = sequence ? this.frame : undefined;
    this.set({ last: { label, image, move: this.pager.moves, nextFrame, takeBack } });
  }

  private get frame(): number | undefined {
    return this.pager.wantedFrame ?? this.pager.state.openImage?.image.id;
  }
}
