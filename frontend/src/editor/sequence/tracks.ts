import type { LabelDocument } from "../document/document";
import { isContinued } from "../canvas/ghosts";
import { extent, isGuess, type LabelObject, newId, withObject, without } from "../document/labels";
import { distance, type Position } from "../geometry";
import type { OpenImage } from "../navigation/openImage";
import type { Pager } from "../navigation/pager";
import { colourOfKey } from "../workbench/colours";
import type { Workbench } from "../workbench/workbench";
import type { Frames } from "./frames";
import type { Playhead } from "./playhead";

/** An object as it is on one frame. Its track may not be stored there yet. */
export interface Sighting {
  readonly imageId: number;
  readonly object: LabelObject & { readonly track: string };
}

/** Its track or, if it has none, a new one under which it keeps its colour. */
export function trackFor(object: LabelObject): string {
  if (object.track) return object.track;
  for (;;) {
    const track = newId();
    if (colourOfKey(track) === colourOfKey(object.id)) return track;
  }
}

/** It is no undo step, since other frames come to rely on it. */
export function giveTrack(document: LabelDocument, id: string, track: string): void {
  document.amend((labels) => {
    const object = labels.objects.find((other) => other.id === id);
    return object ? withObject(labels, { ...object, track }) : labels;
  });
}

function middle(object: LabelObject): Position {
  const [x0, y0, x1, y1] = extent(object);
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2 };
}

/**
 * What makes an object one thing across frames. It stays selected as the person moves. Where it is missing, the next
 * object that they draw continues it. The neighbouring frame's objects show as ghosts.
 */
export class Tracks {
  private open: OpenImage | null = null;
  private followed: Sighting | null = null;
  private neighbour: { readonly imageId: number; readonly objects: readonly LabelObject[] } | null = null;
  private watching: (() => void)[] = [];
  private isSelecting = false;

  constructor(
    private readonly frames: Frames,
    private readonly playhead: Playhead,
    private readonly pager: Pager,
    private readonly bench: Workbench,
  ) {}

  /** The tracks of what is selected, even on a frame that it is missing from. Null where nothing is. */
  get chosen(): string[] | null {
    const { continued } = this.bench.state;
    const selection = continued ? [continued] : (this.open?.labeller.selection ?? []);
    return selection.length > 0 ? selection.flatMap(({ track }) => track ?? []) : null;
  }

  /** The neighbour's object that the selected one most likely is. One that is marked here already cannot be. */
  get likelySame(): LabelObject | undefined {
    const { selected, labels } = this.open?.labeller ?? {};
    if (!selected || !labels) return undefined;
    const taken = new Set(labels.objects.filter((object) => !isGuess(object)).map(({ track }) => track));
    const away = (object: LabelObject) => distance(middle(object), middle(selected));
    const free = (this.neighbour?.objects ?? []).filter(
      ({ track, class_id }) => class_id === selected.class_id && (!track || !taken.has(track)),
    );
    const nearest = free.toSorted((a, b) => away(a) - away(b)).at(0);
    return nearest?.track && nearest.track === selected.track ? undefined : nearest;
  }

  arrive(openImage: OpenImage): void {
    this.stop();
    this.open = openImage;
    this.neighbour = null;
    openImage.labeller.select(null);
    const { preferences } = this.bench;
    let { classId } = preferences.state;
    this.watching = [
      openImage.document.subscribe(() => this.show()),
      openImage.labeller.subscribe(() => this.isSelecting || this.follow(openImage.labeller.selected)),
      preferences.subscribe(() => {
        // Picking a class says that something else is about to be drawn.
        if (classId !== preferences.state.classId && this.bench.state.continued) this.followed = null;
        ({ classId } = preferences.state);
        this.show();
      }),
    ];
    this.show();
    void this.findNeighbour();
  }

  /** Selects an object of another frame. */
  look(sighting: Sighting): void {
    this.open?.labeller.select(null);
    this.followed = sighting;
    this.show();
  }

  close(): void {
    this.stop();
    this.bench.set({ ghosts: [], continued: null });
  }

  /** The frame that the person came from or, if nothing is outlined there, the one ahead. */
  async findNeighbour(): Promise<void> {
    const { frames, open, pager } = this;
    const index = open ? frames.indexOf(open.image.id) : undefined;
    if (index === undefined) return;
    const { heading } = this.playhead.state;
    let found = null;
    for (const imageId of [-heading, heading].flatMap((side) => frames.state.imageIds[index + side] ?? [])) {
      const autosave = await pager.autosaveOf(imageId).catch(() => null);
      if (open !== this.open) return;
      const objects = autosave?.document.work.objects.filter(({ mask }) => mask !== null) ?? [];
      if (objects.length === 0) continue;
      found = { imageId, objects };
      break;
    }
    this.neighbour = found;
    this.show();
  }

  /** Says that the selected object is the neighbour's `likelySame`. It takes the place of a suggestion for that. */
  join(): void {
    const { open, neighbour, likelySame, bench, frames } = this;
    const selected = open?.labeller.selected;
    if (!open || !selected) return bench.tell("Select the object first.");
    if (!neighbour || !likelySame)
      return bench.tell(
        `The ${frames.word} beside this one has no other object of this class to join it to.`,
      );
    const track = trackFor(likelySame);
    const others = without(open.labeller.labels, (other) => other.track === track);
    open.document.commit(withObject(others, { ...selected, track }));
    this.storeTrack({ imageId: neighbour.imageId, object: { ...likelySame, track } });
    bench.tell(`It is now the same object as on ${frames.word} ${frames.indexOf(neighbour.imageId)! + 1}.`);
  }

  /** Says that the selected object is not the one that its track names on other frames. */
  separate(): void {
    const { labeller, document } = this.open ?? {};
    if (labeller?.selected)
      document?.commit(withObject(labeller.labels, { ...labeller.selected, track: newId() }));
  }

  private stop(): void {
    for (const stop of this.watching) stop();
    const selected = this.open?.labeller.selected;
    if (selected)
      this.followed = { imageId: this.open!.image.id, object: { ...selected, track: trackFor(selected) } };
    else if (!this.bench.state.continued) this.followed = null;
    this.open = null;
  }

  /** The person has chosen what is selected. */
  private follow(selected: LabelObject | undefined): void {
    if (selected?.id !== this.here()?.id || !selected) this.followed = null;
    this.show();
  }

  /** The followed object on the open frame. */
  private here(): LabelObject | undefined {
    const { followed, open } = this;
    if (!followed || !open) return undefined;
    const { id, track } = followed.object;
    const isOwnFrame = followed.imageId === open.image.id;
    return open.labeller.labels.objects.find((other) =>
      isOwnFrame ? other.id === id : other.track === track,
    );
  }

  private storeTrack({ imageId, object: { id, track } }: Sighting): void {
    this.pager.autosaveOf(imageId).then(
      ({ document }) => {
        const stored = document.labels.objects.find((other) => other.id === id);
        if (stored && !stored.track) giveTrack(document, id, track);
      },
      (error: Error) => this.bench.tell(error.message),
    );
  }

  private show(): void {
    const { open, followed, bench } = this;
    if (!open) return;
    const { labeller } = open;
    const here = this.here();
    if (here && bench.state.continued && followed!.imageId !== open.image.id) this.storeTrack(followed!);
    if (here && labeller.state.selectedId === null) {
      this.isSelecting = true;
      labeller.select(here.id);
      this.isSelecting = false;
    }
    const continued = followed && !here && followed.imageId !== open.image.id ? followed.object : null;
    // An outline beside every object would only blur them all.
    const present = new Set(labeller.labels.objects.map(({ track }) => track));
    const isWanted = ({ track }: LabelObject) =>
      !track || !present.has(track) || track === labeller.selected?.track;
    const near = this.neighbour?.objects.filter(isWanted) ?? [];
    // However far off it was last seen, the person must know what their next object will continue.
    const isFar = continued?.mask && !near.some((ghost) => isContinued(ghost, continued));
    const ghosts = bench.preferences.state.showsGhosts ? [...near, ...(isFar ? [continued] : [])] : [];
    const shown = bench.state.ghosts;
    const isSame = ghosts.length === shown.length && ghosts.every((ghost, i) => ghost === shown[i]);
    if (!isSame || continued !== bench.state.continued) bench.set({ ghosts, continued });
  }
}
