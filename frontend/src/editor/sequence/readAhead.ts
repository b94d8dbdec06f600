import type { Size } from "../geometry";
import { type Library, PIXEL_BUDGET } from "../navigation/library";

/** Distances in the direction of travel, most wanted first. Both neighbours come early, for the ghost. */
const OFFSETS = [0, 1, -1, 2, 3, -2, 4, 5, 6, -3, 7, 8, 9, -4, 10, 11, 12];
/** More would stand in the way of a frame that the person has jumped to. */
const AT_ONCE = 2;

/** Keeps the frames round one fetched and decoded, as many as fit the library's memory. */
export class ReadAhead {
  private waiting: number[] = [];
  private loading = 0;

  constructor(private readonly library: Library) {}

  /** `inUse` are the images on the screen and on their way to it, which stay whatever else goes. */
  plan(
    imageIds: readonly number[],
    index: number,
    heading: 1 | -1,
    size: Size,
    inUse: readonly number[],
  ): void {
    const wanted = OFFSETS.flatMap((offset) => imageIds[index + heading * offset] ?? []);
    const room = Math.floor(PIXEL_BUDGET / (size.width * size.height));
    this.waiting = wanted.slice(0, room);
    this.library.dropExcept([...inUse, ...wanted], [...inUse, ...this.waiting]);
    while (this.loading < AT_ONCE && this.waiting.length > 0) void this.work();
  }

  stop(): void {
    this.waiting = [];
  }

  /** A failure shows when the frame is opened. */
  private async work(): Promise<void> {
    const { library } = this;
    this.loading++;
    for (let imageId; (imageId = this.waiting.shift()) !== undefined;) {
      await library
        .record(imageId)
        .then(({ image }) => (library.has(image.id) ? library.source(image) : undefined))
        .catch(() => {});
    }
    this.loading--;
  }
}
