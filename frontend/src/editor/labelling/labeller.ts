import type { LabelDocument } from "../document/document";
import {
  extent,
  hasPrompt,
  isGuess,
  type LabelObject,
  type Labels,
  newObject,
  NO_MASK,
  type Point,
  withObject,
  without,
} from "../document/labels";
import { confirmed, editedByHand } from "../document/provenance";
import { type Box, boxArea, boxContains, distance, type Position, type Size, wholeImage } from "../geometry";
import { area, contains, EMPTY_MASK, type Mask, subtract, union } from "../mask/mask";
import { maskOf } from "../mask/rle";
import { POINT_RADIUS, type Pointer } from "../pointer";
import { Store } from "../store";
import type { Workbench } from "../workbench/workbench";
import type { Prompter } from "./prompter";

/** Neither is saved: hiding an object changes only what this screen shows. */
interface Selection {
  readonly selectedId: string | null;
  readonly hidden: ReadonlySet<string>;
}

function nearPoint({ points }: LabelObject, { at, scale }: Pointer): Point | undefined {
  return points.findLast(([x, y]) => distance({ x, y }, at) * scale <= POINT_RADIUS);
}

function smallest(objects: readonly LabelObject[]): LabelObject | undefined {
  const size = (object: LabelObject) => boxArea(extent(object));
  return objects.toSorted((a, b) => size(b) - size(a)).at(-1);
}

/**
 * Everything that a person can do to the objects of one image. An action finds its object through `selected`,
 * `selectedBox` or `visibleObjects`, which are also what is drawn, so none can land on something out of sight.
 */
export class Labeller extends Store<Selection> {
  constructor(
    readonly image: Size,
    private readonly document: LabelDocument,
    private readonly prompter: Prompter,
    readonly bench: Workbench,
    /** Whether all that is on the screen has been there for long enough to be looked at. */
    private readonly isSeen: () => boolean,
  ) {
    super({ selectedId: null, hidden: new Set() });
  }

  get labels(): Labels {
    return this.document.labels;
  }

  get selected(): LabelObject | undefined {
    const { selectedId } = this.state;
    if (selectedId === null || this.isHidden(selectedId)) return undefined;
    return this.labels.objects.find(({ id }) => id === selectedId);
  }

  /** Once its mask is confirmed, an object's box has no more say. */
  get selectedBox(): Box | null {
    const { selected } = this;
    return selected && selected.state !== "confirmed" ? selected.box : null;
  }

  get visibleObjects(): readonly LabelObject[] {
    return this.labels.objects.filter(({ id }) => !this.isHidden(id));
  }

  get hasSuggestions(): boolean {
    return this.labels.objects.some(({ state }) => state === "suggested");
  }

  get isQuickPass(): boolean {
    return this.bench.state.mode === "quick";
  }

  get brushSize(): number {
    return this.bench.preferences.state.brushSize;
  }

  isHidden(id: string): boolean {
    return this.bench.state.masksHidden || this.state.hidden.has(id);
  }

  /** The smallest object there, so that one inside another can be reached. */
  objectAt(pointer: Pointer): LabelObject | undefined {
    const isHit = (object: LabelObject) => {
      if (object.mask) return contains(maskOf(object.mask), pointer.at);
      return object.box ? boxContains(object.box, pointer.at) : nearPoint(object, pointer) !== undefined;
    };
    return smallest(this.visibleObjects.filter(isHit));
  }

  objectTouching(shape: Mask): LabelObject | undefined {
    const whole = area(shape);
    return this.visibleObjects.findLast(({ mask }) => mask && area(subtract(shape, maskOf(mask))) < whole);
  }

  /** The selected object's point under the pointer. */
  pointAt(pointer: Pointer): Point | undefined {
    return this.selected && nearPoint(this.selected, pointer);
  }

  select(selectedId: string | null): void {
    this.set({ selectedId });
  }

  toggleHidden(id: string): void {
    const hidden = new Set(this.state.hidden);
    if (!hidden.delete(id)) hidden.add(id);
    this.set({ hidden });
  }

  reveal(id: string): void {
    if (this.bench.state.masksHidden) this.bench.set({ masksHidden: false });
    if (this.state.hidden.has(id)) this.toggleHidden(id);
  }

  /** Tools are idle until the project has a class. */
  blankObject(): LabelObject {
    return newObject(this.bench.classId!);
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

    const point: Point = [Math.floor(at.x) + 0.5, Math.floor(at.y) + 0.5, negative ? 0 : 1];
    const under = this.objectAt(pointer);
    const target = negative ? (this.selected ?? under) : this.isQuickPass ? undefined : this.selected;
    if (target) this.addPoint(target, point);
    else if (negative)
      this.bench.tell("A negative click trims a mask. Click inside one, or select it first.");
    else if (under && this.isMarkedBy(under)) this.select(under.id);
    else this.addObject({ points: [point] });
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
    const { mask } = this.latest(object);
    return (erases ? subtract : union)(mask ? maskOf(mask) : EMPTY_MASK, shape);
  }

  paint(target: LabelObject, shape: Mask, erases: boolean): void {
    const before = this.latest(target);
    const after = editedByHand(before, this.painted(before, shape, erases), this.image);
    if (after.mask !== before.mask) this.put(after);
  }

  setClass(classId: number): void {
    this.bench.preferences.set({ classId });
    const { selected } = this;
    if (selected && selected.class_id !== classId) this.put({ ...selected, class_id: classId });
  }

  /** Gives the objects of a deleted class another. */
  rescue(orphans: readonly LabelObject[], classId: number): void {
    this.document.commit(
      orphans.map((orphan) => ({ ...orphan, class_id: classId })).reduce(withObject, this.labels),
    );
  }

  remove(id: string): void {
    this.document.commit(without(this.labels, (object) => object.id === id));
  }

  /** Needs no selecting first: it takes the guess at a place in the image or, failing that, the selected one. */
  dismiss(at: Position | undefined): void {
    const guesses = this.visibleObjects.filter(isGuess);
    const under = smallest(guesses.filter(({ mask }) => at && contains(maskOf(mask!), at)));
    const target = under ?? guesses.find((guess) => guess === this.selected);
    this.bench.tell(target ? null : "Point at an offer to dismiss it.");
    if (target) this.remove(target.id);
  }

  dismissAll(): void {
    const guesses = new Set(this.visibleObjects.filter(isGuess));
    if (guesses.size > 0) this.document.commit(without(this.labels, (object) => guesses.has(object)));
  }

  /** Confirms the selected object, and moves on to the next that a model found by itself. */
  confirm(): void {
    if (this.bench.state.masksHidden) return this.bench.tell("The objects are hidden. Shift+H shows them.");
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

  /** Only what is in sight can be accepted. Where something is not, the person is told. */
  readyToAccept(): boolean {
    const { bench, labels, prompter } = this;
    const visible = new Set(this.visibleObjects);
    if (labels.objects.some((object) => prompter.isAwaited(object))) {
      bench.tell("A mask is still on its way. Look at it, then press A again.");
      return false;
    }
    if (labels.objects.some((object) => this.isUnseen(object))) {
      bench.tell("Offers have just come. Look at them, then press A again.");
      return false;
    }
    if (labels.objects.some((object) => object.state === "suggested" && !visible.has(object))) {
      this.set({ hidden: new Set() });
      bench.set({ masksHidden: false });
      bench.tell("Some suggestions were hidden. Delete any that are wrong, then press A again.");
      return false;
    }
    return true;
  }

  /** Says that every object is marked. A guess that is not accepted is then known to be wrong, and goes. */
  finish(acceptsSuggestions: boolean): void {
    const { labels } = this;
    const objects = acceptsSuggestions ? labels.objects.map(confirmed) : without(labels, isGuess).objects;
    this.document.commit({ ...labels, objects, complete: true });
    this.select(null);
  }

  /** Masks for the boxes and points that have none; with no such objects, the automatic model's guesses. */
  askForSuggestions(): Promise<void> {
    return this.labels.objects.some(({ mask }) => mask === null)
      ? this.askForMasks()
      : this.prompter.search();
  }

  askForMasks(): Promise<void> {
    return this.prompter.suggestEach(this.labels.objects.filter(({ mask }) => mask === null));
  }

  /** Whether a click on the object means that object again. In a box there is room for others. */
  private isMarkedBy(object: LabelObject): boolean {
    if (object.mask === null) return object.box === null;
    return object.class_id === this.bench.classId && !(this.isQuickPass && isGuess(object));
  }

  private isUnseen(object: LabelObject): boolean {
    return this.document.isOffer(object) && !this.isSeen();
  }

  /** A model's reply may have changed the object during a gesture. */
  private latest(object: LabelObject): LabelObject {
    return this.labels.objects.find(({ id }) => id === object.id) ?? object;
  }

  private addPoint(target: LabelObject, point: Point): void {
    const object = { ...target, points: [...target.points, point] };
    if (object.mask === null || this.isQuickPass) return this.reprompt(object);
    this.put(object);
    void this.prompter.correct(target, object);
  }

  /** Stores new prompts. A suggestion follows them; a confirmed mask is the person's, and stays. */
  private reprompt(object: LabelObject): void {
    if (object.state === "confirmed") return this.put(object);
    // The old suggestion answers other prompts. It stays in sight only until the new one comes.
    const asks = hasPrompt(object) && !this.isQuickPass;
    const isCorrectedGuess = !hasPrompt(object) && object.origin === "corrected";
    this.put(asks || isCorrectedGuess ? object : { ...object, ...NO_MASK });
    if (asks) void this.prompter.suggest(object);
  }

  private put(object: LabelObject): void {
    this.bench.tell(null);
    this.reveal(object.id);
    const { labels } = this;
    // Accepting one offer says nothing against another that overlaps it.
    const keepsMask = object.mask !== null && labels.objects.some(({ mask }) => mask === object.mask);
    this.document.commit(keepsMask ? withObject(labels, object) : this.document.reshaped(labels, object));
    this.select(object.id);
  }
}
