import type { LabelDocument } from "../document/document";
import type { LabelObject, Labels } from "../document/labels";
import { correctedByClick, type ModelMask, suggested, uncorrected } from "../document/provenance";
import type { Box } from "../geometry";
import { isEmpty } from "../mask/mask";
import { encode, maskOf, type Rle } from "../mask/rle";
import { predict } from "../server";
import type { Workbench } from "../workbench/workbench";
import { Store } from "../store";
import { freePart, NO_ROOM } from "./freePixels";

type Change = (object: LabelObject) => LabelObject;

interface Question {
  /** The object as it was when the model was asked. */
  readonly asked: LabelObject;
  readonly answer: Promise<ModelMask>;
  /** What becomes of the object, whether the answer comes or fails. */
  readonly outcome: Promise<Change>;
}

const unchanged: Change = (object) => object;

/** Whether an object is still as it was when the model was asked. If not, the reply is late and is dropped. */
function isAsAsked({ id, box, points, mask }: LabelObject, asked: LabelObject): boolean {
  return id === asked.id && box === asked.box && points === asked.points && mask === asked.mask;
}

/** Asks the models about one image, and puts their replies where they still belong. */
export class Prompter extends Store<{
  readonly questions: readonly Question[];
  readonly isSearching: boolean;
}> {
  private isOnScreen = true;

  constructor(
    readonly imageId: number,
    private readonly document: LabelDocument,
    private readonly bench: Workbench,
  ) {
    super({ questions: [], isSearching: false });
  }

  /** A mask from the object's box and points alone. */
  suggest(asked: LabelObject, view = this.bench.camera.partInView): Promise<void> {
    const answer = this.ask(asked, null, view);
    const outcome = answer.then(
      (mask): Change =>
        (object) =>
          suggested(object, mask),
      () => unchanged,
    );
    return this.follow({ asked, answer, outcome });
  }

  /** One at a time, so that the server is never flooded, and only while the image is on the screen. */
  async suggestEach(objects: readonly LabelObject[]): Promise<void> {
    for (const object of objects) if (this.isOnScreen) await this.suggest(object, null);
  }

  /** A new mask for `asked`, which is `before` with one more click. */
  correct(before: LabelObject, asked: LabelObject): Promise<void> {
    // The server applies only the last click, so it needs the mask that earlier ones made, even if that is yet to come.
    const earlier = this.questionAbout(before);
    const view = this.bench.camera.partInView;
    const answer =
      earlier?.answer.then(({ mask }) => this.ask(asked, mask, view)) ?? this.ask(asked, asked.mask, view);
    // Nobody would see the new mask, so it must not take the place of a confirmed one.
    const answered = (object: LabelObject, mask: ModelMask) =>
      this.isOnScreen || object.state !== "confirmed" ? correctedByClick(object, mask) : uncorrected(object);
    const outcome = answer.then(
      (mask): Change =>
        (object) =>
          answered(object, mask),
      async (): Promise<Change> => {
        // Only this click is taken back: the answer that it was waiting for still counts.
        const kept = (await earlier?.outcome) ?? unchanged;
        return (object) => uncorrected(kept(object));
      },
    );
    return this.follow({ asked, answer, outcome });
  }

  /** Whether a mask for the object, as it is now, is on its way. */
  isAwaited(object: LabelObject): boolean {
    return this.questionAbout(object) !== undefined;
  }

  get isIdle(): boolean {
    return this.state.questions.length === 0 && !this.state.isSearching;
  }

  /** Resolves once no answer is on its way. */
  async answered(): Promise<void> {
    while (!this.isIdle) await this.nextChange();
  }

  leave(): void {
    this.isOnScreen = false;
  }

  /** A search of the whole image is on its way until `search` ends. */
  async searching(search: () => Promise<void>): Promise<void> {
    this.bench.tell(null);
    this.set({ isSearching: true });
    await search().catch((error: Error) => this.bench.tell(error.message));
    this.set({ isSearching: false });
  }

  /** What a model's mask may take; null for nothing. */
  freePart(answer: Rle, own?: LabelObject): Rle | null {
    const whole = maskOf(answer);
    const free = freePart(whole, this.document.labels, this.bench.preferences.state.avoidsLabels, own);
    const [height, width] = answer.size;
    return isEmpty(free) ? null : free === whole ? answer : encode(free, { width, height });
  }

  private questionAbout(object: LabelObject): Question | undefined {
    return this.state.questions.find(({ asked }) => isAsAsked(object, asked));
  }

  private async ask(asked: LabelObject, mask: Rle | null, view: Box | null): Promise<ModelMask> {
    const { class_id, state, box, points } = asked;
    const { classes, model: picked } = this.bench.state;
    const { model, objects } = await predict({
      imageId: this.imageId,
      model: picked,
      classId: classes.find(({ id }) => id === class_id)?.id,
      // A confirmed mask may have been painted far beyond the box that began it.
      box: state === "confirmed" ? null : box,
      points,
      mask,
      view,
    });
    if (objects.length === 0 || isEmpty(maskOf(objects[0].mask))) {
      throw new Error(
        mask
          ? "That click would remove the whole mask. Use the eraser, or delete the object."
          : "The model found nothing there. Click on the object, or paint it.",
      );
    }
    const free = this.freePart(objects[0].mask, { ...asked, mask });
    if (!free) throw new Error(NO_ROOM);
    return { mask: free, score: objects[0].score, model };
  }

  /** Waits for the outcome, and gives it to each undo step in which the object is still as it was asked about. */
  private async follow(question: Question): Promise<void> {
    const { document, bench } = this;
    const find = (labels: Labels) => labels.objects.find((object) => isAsAsked(object, question.asked));
    this.set({ questions: [...this.state.questions, question] });
    await question.answer.catch((error: Error) => find(document.labels) && bench.tell(error.message));
    const change = await question.outcome;
    document.amend((labels) => {
      const object = find(labels);
      return object ? document.reshaped(labels, change(object)) : labels;
    });
    this.set({ questions: this.state.questions.filter((other) => other !== question) });
  }
}
