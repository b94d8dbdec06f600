import type { LabelDocument } from "../document/document";
import { isGuess, type LabelObject, type Labels, newObject, without, withObject } from "../document/labels";
import { correctedByClick, type ModelMask, suggested } from "../document/provenance";
import { area, isEmpty, subtract } from "../mask/mask";
import { maskOf, type Rle } from "../mask/rle";
import { Store } from "../store";
import { predict } from "./server";
import type { Workbench } from "./workbench";

/** Whether an object is still as it was when the model was asked. If not, the reply is late and is dropped. */
function isAsAsked({ id, box, points, mask }: LabelObject, asked: LabelObject): boolean {
  return id === asked.id && box === asked.box && points === asked.points && mask === asked.mask;
}

function isMostlyInside(inner: Rle, outer: Rle | null): boolean {
  const mask = maskOf(inner);
  return outer !== null && area(subtract(mask, maskOf(outer))) < area(mask) / 2;
}

/** Asks the models about one image, and puts their replies where they still belong. */
export class Prompter extends Store<{
  /** The objects as they were when each was asked about. */
  readonly questions: readonly LabelObject[];
  readonly isSearching: boolean;
}> {
  private isOnScreen = true;

  constructor(
    private readonly imageId: number,
    private readonly document: LabelDocument,
    private readonly bench: Workbench,
  ) {
    super({ questions: [], isSearching: false });
  }

  /** A mask from the object's box and points alone. */
  suggest(object: LabelObject): Promise<void> {
    return this.ask(object, null, suggested);
  }

  /** A new mask from the present one and the object's last point. */
  correct(object: LabelObject): Promise<void> {
    return this.ask(object, object.mask, correctedByClick);
  }

  /** Whether a mask for the object, as it is now, is on its way. */
  isAwaited(object: LabelObject): boolean {
    return this.state.questions.some((asked) => isAsAsked(object, asked));
  }

  leave(): void {
    this.isOnScreen = false;
  }

  /** Replaces the earlier guesses with the automatic model's, leaving out what is marked already. */
  async search(): Promise<void> {
    const { document, bench } = this;
    this.set({ isSearching: true });
    try {
      const { model, objects } = await predict({ imageId: this.imageId, model: bench.state.model });
      if (document.labels.complete)
        return bench.tell("This image is complete, so no suggestions were added.");
      const kept = without(document.labels, isGuess);
      const found = objects
        .filter(({ mask }) => !kept.objects.some((object) => isMostlyInside(mask, object.mask)))
        .flatMap(({ class_id, mask, score }) =>
          class_id === null ? [] : suggested(newObject(class_id), { mask, model, score }),
        );
      if (found.length === 0) bench.tell("The model found nothing more in this image.");
      else document.commit({ ...kept, objects: [...kept.objects, ...found] });
    } catch (error) {
      bench.tell((error as Error).message);
    } finally {
      this.set({ isSearching: false });
    }
  }

  private async ask(
    asked: LabelObject,
    mask: Rle | null,
    answered: (object: LabelObject, answer: ModelMask) => LabelObject,
  ): Promise<void> {
    const { document, bench } = this;
    const find = (labels: Labels) => labels.objects.find((object) => isAsAsked(object, asked));
    this.set({ questions: [...this.state.questions, asked] });
    try {
      const { model, objects } = await predict({
        imageId: this.imageId,
        model: bench.state.model,
        classId: bench.state.classes.find(({ id }) => id === asked.class_id)?.id,
        // A confirmed mask may have been painted far beyond the box that began it.
        box: asked.state === "confirmed" ? null : asked.box,
        points: asked.points,
        mask,
      });
      if (objects.length === 0 || isEmpty(maskOf(objects[0].mask))) {
        throw new Error("The model found nothing there. Click on the object, or paint it.");
      }
      const answer = { mask: objects[0].mask, score: objects[0].score, model };
      // Nobody would see the new mask, so it must not take the place of a confirmed one.
      const mayChange = (object: LabelObject) => this.isOnScreen || object.state !== "confirmed";
      document.amend((labels) => {
        const object = find(labels);
        return object && mayChange(object) ? withObject(labels, answered(object, answer)) : labels;
      });
    } catch (error) {
      if (find(document.labels)) bench.tell((error as Error).message);
    } finally {
      this.set({ questions: this.state.questions.filter((other) => other !== asked) });
    }
  }
}
