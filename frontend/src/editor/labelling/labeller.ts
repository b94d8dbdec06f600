import type { LabelDocument } from "../document/document";
import {
  hasPrompt,
  isGuess,
  type LabelObject,
  type Labels,
  newObject,
  NO_MASK,
  type Point,
  withObject,
  withObjects,
  without,
} from "../document/labels";
import { confirmed, editedByHand } from "../document/provenance";
import { type Box, boxContains, type Position, type Size, wholeImage } from "../geometry";
import { contains, intersect, isEmpty, type Mask, subtract, union } from "../mask/mask";
import { maskOf, maskOrEmpty } from "../mask/rle";
import type { Pointer } from "../pointer";
import type { Workbench } from "../workbench/workbench";
import { freePart, NO_ROOM } from "./freePixels";
import { guessBeside } from "./nearestGuess";
import type { Prompter } from "./prompter";
import { findAll } from "./searches";
import { Selection, smallest } from "./selection";

const LOCKED = "That is locked. Select it and press Shift+L to unlock it.";

function pointFor({ at, negative }: Pointer): Point {
  return [Math.floor(at.x) + 0.5, Math.floor(at.y) + 0.5, negative ? 0 : 1];
}

/** Marking, correcting, confirming and deleting the objects of one image. Rarer edits are in modules beside it. */
export class Labeller extends Selection {
  /** The guesses that the person has singled out as wrong. */
  readonly dismissed: LabelObject[] = [];

  constructor(
    readonly image: Size,
    document: LabelDocument,
    readonly prompter: Prompter,
    bench: Workbench,
    /** Whether all that is on the screen has been there for long enough to be looked at. */
    private readonly isSeen: () => boolean,
  ) {
    super(document, bench);
  }

  get editableObjects(): readonly LabelObject[] {
    return this.visibleObjects.filter(({ locked }) => !locked);
  }

  get hasSuggestions(): boolean {
    return this.objects.some(({ state }) => state === "suggested");
  }

  get isQuickPass(): boolean {
    return this.bench.state.mode === "quick";
  }

  get brushSize(): number {
    return this.bench.preferences.state.brushSize;
  }

  /** The selection without what is locked. Where that leaves nothing, the person is told. */
  editableSelection(): LabelObject[] {
    const { selection } = this;
    const editable = selection.filter(({ locked }) => !locked);
    if (editable.length === 0) this.bench.tell(selection.length > 0 ? LOCKED : "Select an object first.");
    return editable;
  }

  /** Whether it has been seen, and no other mask for it is on its way. */
  isSettled(object: LabelObject): boolean {
    return !this.isUnseen(object) && !this.prompter.isAwaited(object);
  }

  objectTouching(shape: Mask): LabelObject | undefined {
    return this.editableObjects.findLast(({ mask }) => !isEmpty(intersect(shape, maskOrEmpty(mask))));
  }

  freePart(shape: Mask, own?: LabelObject): Mask {
    return freePart(shape, this.labels, this.bench.preferences.state.avoidsLabels, own);
  }

  /** Makes one undo step. */
  commit(labels: Labels): void {
    this.bench.tell(null);
    this.document.commit(labels);
  }

  /** Tools are idle until the project has a class. */
  blankObject(): LabelObject {
    const { continued } = this.bench.state;
    return continued
      ? { ...newObject(continued.class_id), track: continued.track }
      : newObject(this.bench.classId!);
  }

  addObject(prompt: Partial<Pick<LabelObject, "box" | "points">>): void {
    this.reprompt({ ...this.blankObject(), ...prompt });
    if (this.isQuickPass) this.select(null);
  }

  /** Removes the point that is there, corrects an object, or begins one. */
  click(pointer: Pointer): void {
    const { at, negative } = pointer;
    const existing = this.pointAt(pointer);
    if (existing) return this.removePoint(existing);
    if (!boxContains(wholeImage(this.image), at)) return this.select(null);

    const point = pointFor(pointer);
    const under = this.objectAt(pointer, this.editableObjects);
    const target = negative ? (this.selected ?? under) : this.isQuickPass ? undefined : this.selected;
    if (target) this.addPoint(target, point);
    else if (negative)
      this.bench.tell("A negative click trims a mask. Click inside one, or select it first.");
    else if (under && this.isMarkedBy(under)) this.select(under.id);
    else this.addObject({ points: [point] });
  }

  /** Selects what is there. With nothing there or selected, it adds the place to the guess that it is beside. */
  selectOrExtend(pointer: Pointer): void {
    const under = this.objectAt(pointer);
    const isIdle = !under && this.selection.length === 0 && boxContains(wholeImage(this.image), pointer.at);
    const guess = isIdle && guessBeside(this.visibleObjects, pointer.at);
    if (guess && !this.isUnseen(guess)) this.addPoint(guess, pointFor(pointer));
    else this.select(under?.id ?? null);
  }

  removePoint(point: Point): void {
    const { selected } = this;
    if (selected) this.reprompt({ ...selected, points: selected.points.filter((other) => other !== point) });
  }

  setBox(box: Box): void {
    const { selected } = this;
    if (selected && box.join() !== selected.box?.join()) this.reprompt({ ...selected, box });
  }

  painted(object: LabelObject, shape: Mask, erases: boolean): Mask {
    const latest = this.latest(object);
    const mask = maskOrEmpty(latest.mask);
    if (latest.locked) return mask;
    return erases ? subtract(mask, shape) : union(mask, this.freePart(shape, latest));
  }

  paint(target: LabelObject, shape: Mask, erases: boolean): void {
    const before = this.latest(target);
    const after = editedByHand(before, this.painted(before, shape, erases), this.image);
    if (before.locked) this.bench.tell(LOCKED);
    else if (after.mask !== before.mask) this.put(after);
    else if (!erases && !isEmpty(shape) && isEmpty(this.freePart(shape, before))) this.bench.tell(NO_ROOM);
  }

  setClass(classId: number): void {
    this.bench.preferences.set({ classId });
    if (this.selection.length === 0) return;
    const others = this.editableSelection().filter(({ class_id }) => class_id !== classId);
    if (others.length > 0) this.giveClass(others, classId);
  }

  /** Also brings back objects that are kept with a deleted class. */
  giveClass(objects: readonly LabelObject[], classId: number): void {
    const changed = objects.map((object) => ({ ...object, class_id: classId }));
    this.commit(withObjects(this.labels, changed));
  }

  remove(objects: readonly LabelObject[]): void {
    const gone = new Set(objects.flatMap(({ id, locked }) => (locked ? [] : id)));
    for (const object of objects) if (isGuess(object)) this.dismissed.push(object);
    if (gone.size > 0) this.commit(without(this.labels, ({ id }) => gone.has(id)));
    if (gone.size < objects.length) this.bench.tell(LOCKED);
  }

  /** Needs no selecting first: it takes the guess at a place in the image or, failing that, the selected ones. */
  dismiss(at: Position | undefined): void {
    const guesses = this.visibleObjects.filter(isGuess);
    const under = smallest(guesses.filter(({ mask }) => at && contains(maskOf(mask!), at)));
    const targets = under ? [under] : this.selection.filter(isGuess);
    if (targets.length > 0) this.remove(targets);
    else this.bench.tell("Point at an offer to dismiss it.");
  }

  dismissAll(): void {
    const goes = (object: LabelObject) => isGuess(object) && !this.isHidden(object.id);
    if (this.labels.objects.some(goes)) this.commit(without(this.labels, goes));
  }

  /** Confirms the selection. After one object, it moves on to the next that a model found by itself. */
  confirm(): void {
    if (this.bench.state.masksHidden) return this.bench.tell("The objects are hidden. Shift+H shows them.");
    if (!this.selected && this.selection.length > 0) return this.confirmGroup();
    const waiting = this.visibleObjects.filter(
      (object) => object.state === "suggested" && !this.isUnseen(object),
    );
    const target = this.selected ?? (waiting.length === 1 ? waiting[0] : undefined);
    // A mask that is still on its way arrives as a suggestion, and the person can begin the next object.
    if (target?.state === "suggested" && !this.prompter.isAwaited(target)) this.put(confirmed(target));
    const next = target ? waiting.find((object) => isGuess(object) && object !== target) : waiting.at(0);
    // After an object of their own, the person's next click should begin another.
    this.select(next && !(target && hasPrompt(target)) ? next.id : null);
  }

  reopen(): void {
    this.document.commit({ ...this.labels, complete: false });
  }

  /** Only what is in sight can be accepted. Where something is not, the person is told, and to do it `again`. */
  readyToAccept(objects = this.objects, again = "press A again"): boolean {
    const { bench, prompter } = this;
    if (prompter.state.isSearching || objects.some((object) => prompter.isAwaited(object))) {
      bench.tell(`A mask is still on its way. Look at it, then ${again}.`);
      return false;
    }
    if (objects.some((object) => this.isUnseen(object))) {
      bench.tell(`Offers have just come. Look at them, then ${again}.`);
      return false;
    }
    if (objects.some(({ id, state }) => state === "suggested" && this.isHidden(id))) {
      this.revealAll();
      bench.tell(`Some suggestions were hidden. Delete any that are wrong, then ${again}.`);
      return false;
    }
    return true;
  }

  /** Says that every object is marked. A guess that is not accepted is then known to be wrong, and goes. */
  finish(acceptsSuggestions: boolean): void {
    const { labels } = this;
    const objects = acceptsSuggestions ? this.objects.map(confirmed) : without(labels, isGuess).objects;
    this.document.commit({ ...labels, objects, complete: true });
    this.select(null);
  }

  /** Masks for the boxes and points that have none; with no such objects, the automatic model's guesses. */
  askForSuggestions(): Promise<void> {
    return this.labels.objects.some(({ mask }) => mask === null) ? this.askForMasks() : findAll(this);
  }

  askForMasks(): Promise<void> {
    return this.prompter.suggestEach(this.labels.objects.filter(({ mask }) => mask === null));
  }

  /** Whether a click on the object means that object again. In a box there is room for others. */
  private isMarkedBy(object: LabelObject): boolean {
    if (object.mask === null) return object.box === null;
    return object.class_id === this.bench.classId && !(this.isQuickPass && isGuess(object));
  }

  private confirmGroup(): void {
    const waiting = this.selection.filter((object) => object.state === "suggested" && this.isSettled(object));
    if (waiting.length > 0) this.commit(withObjects(this.labels, waiting.map(confirmed)));
    this.select(null);
  }

  private isUnseen(object: LabelObject): boolean {
    return this.document.isOffer(object) && !this.isSeen();
  }

  /** A model's reply may have changed the object during a gesture. */
  private latest(object: LabelObject): LabelObject {
    return this.labels.objects.find(({ id }) => id === object.id) ?? object;
  }

  private addPoint(target: LabelObject, point: Point): void {
    if (target.locked) return this.bench.tell(LOCKED);
    const object = { ...target, points: [...target.points, point] };
    if (object.mask === null || this.isQuickPass) return this.reprompt(object);
    this.put(object);
    void this.prompter.correct(target, object);
  }

  /** Stores new prompts. A suggestion follows them; a confirmed mask is the person's, and stays. */
  private reprompt(object: LabelObject): void {
    if (object.locked) return this.bench.tell(LOCKED);
    if (object.state === "confirmed") return this.put(object);
    // The old suggestion answers other prompts. It stays in sight only until the new one comes.
    const asks = hasPrompt(object) && !this.isQuickPass;
    const isCorrectedGuess = !hasPrompt(object) && object.origin === "corrected";
    this.put(asks || isCorrectedGuess ? object : { ...object, ...NO_MASK });
    if (asks) void this.prompter.suggest(object);
  }

  private put(object: LabelObject): void {
    this.reveal(object.id);
    const { labels } = this;
    // Accepting one offer says nothing against another that overlaps it.
    const keepsMask = object.mask !== null && labels.objects.some(({ mask }) => mask === object.mask);
    this.commit(keepsMask ? withObject(labels, object) : this.document.reshaped(labels, object));
    this.select(object.id);
  }
}
