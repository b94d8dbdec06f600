import type { Outbox } from "../saving/outbox";
import { clearSkips, takeFromQueue } from "../server";
import type { Workbench } from "../workbench/workbench";
import { Store } from "../store";
import type { GalleryWalk } from "./galleryWalk";

const IMAGES_AHEAD = 2;
/** The most that the server takes. */
const MOST_EXCLUDED = 200;

/** Works out which image comes next: the queue's choice, or the gallery's order. */
export class Navigator extends Store<{ readonly followsQueue: boolean }> {
  /** The images seen while following the queue, so that D and F can retrace them. */
  private trail: number[] = [];
  private likelyNext: readonly number[] = [];

  constructor(
    private readonly projectId: number,
    readonly gallery: GalleryWalk,
    private readonly outbox: Outbox,
    private readonly bench: Workbench,
    followsQueue: boolean,
  ) {
    super({ followsQueue });
  }

  /** Null at the end. The queue keeps a skipped image back until `startOver`. */
  async after(imageId: number | null, skips = false): Promise<number | null> {
    if (!this.state.followsQueue && imageId !== null)
      return (await this.gallery.beside(imageId, "after", 1)).at(0) ?? null;
    // An image that was left may have passed to someone else, so even the way back along the trail is asked for.
    const resume = imageId === null ? undefined : this.trail.at(this.placeOf(imageId) + 1);
    // The queue is asked without waiting for saves, so it may not know yet that these are finished.
    const unsent = this.outbox.state.unsent.map(({ image }) => image.id);
    const exclude = imageId === null ? [] : [...unsent, imageId].slice(-MOST_EXCLUDED);
    const { mode } = this.bench.state;
    const { image, upcoming } = await takeFromQueue(this.projectId, {
      mode: mode === "label" ? "masks" : mode,
      resume,
      exclude,
      skip: skips && resume === undefined ? imageId : null,
    });
    this.likelyNext = upcoming.map(({ id }) => id);
    if (image?.id !== resume) this.trail = this.trail.filter((id) => id !== resume && id !== image?.id);
    return image?.id ?? null;
  }

  /** Null at the beginning. From past the end of the queue (null), its last image. */
  async before(imageId: number | null): Promise<number | null> {
    if (imageId === null) return this.trail.at(-1) ?? null;
    if (!this.state.followsQueue) return (await this.gallery.beside(imageId, "before", 1)).at(0) ?? null;
    const place = this.placeOf(imageId);
    return place > 0 ? this.trail[place - 1] : null;
  }

  /** The images to have ready, likeliest first. */
  async ahead(imageId: number): Promise<number[]> {
    if (this.state.followsQueue) {
      const retraced = this.trail.slice(this.placeOf(imageId) + 1);
      return [...retraced, ...this.likelyNext.filter((id) => !this.trail.includes(id))].slice(
        0,
        IMAGES_AHEAD,
      );
    }
    return this.gallery.beside(imageId, "after", IMAGES_AHEAD);
  }

  /** The image has been deleted, and must not stand in the way of those beyond it. */
  drop(imageId: number): void {
    this.trail = this.trail.filter((id) => id !== imageId);
    this.gallery.drop(imageId);
  }

  forget(): void {
    this.trail = [];
    this.likelyNext = [];
  }

  async startOver(): Promise<void> {
    this.forget();
    await clearSkips(this.projectId);
  }

  private placeOf(imageId: number): number {
    if (!this.trail.includes(imageId)) this.trail.push(imageId);
    return this.trail.indexOf(imageId);
  }
}
