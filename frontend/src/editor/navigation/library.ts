import { type ImageSource, ImageDecoder } from "../canvas/imageSource";
import { fetchLatest, fetchView, type ImageDetails, type Latest } from "../server";
import { ValueCache } from "./valueCache";

/** Decoded, this is about 270 MB: two photographs of 24 megapixels. */
export const PIXEL_BUDGET = 50e6;

/** A failure is forgotten, so that the next call tries again. */
function remember<T>(cache: Map<number, Promise<T>>, imageId: number, load: () => Promise<T>): Promise<T> {
  const known = cache.get(imageId);
  if (known) return known;
  const loading = load();
  cache.set(imageId, loading);
  loading.catch(() => cache.get(imageId) === loading && cache.delete(imageId));
  return loading;
}

/** Holds the open image and those likely to be opened next, fetched and decoded. */
export class Library {
  readonly values = new ValueCache();
  private readonly viewUrls = new Map<number, string>();
  private readonly decoder = new ImageDecoder();
  private readonly records = new Map<number, Promise<Latest>>();
  private readonly sources = new Map<number, Promise<ImageSource>>();

  has(imageId: number): boolean {
    return this.records.has(imageId);
  }

  record(imageId: number): Promise<Latest> {
    return remember(this.records, imageId, () => fetchLatest(imageId));
  }

  /** Fetches its record again. If that fails, the old one stays. */
  async renew(imageId: number): Promise<Latest> {
    const known = this.records.get(imageId);
    const latest = await fetchLatest(imageId);
    if (known && this.records.get(imageId) === known) this.records.set(imageId, Promise.resolve(latest));
    return latest;
  }

  /** Their records are out of date. */
  forget(imageIds: readonly number[]): void {
    for (const imageId of imageIds) this.records.delete(imageId);
  }

  async source(image: ImageDetails): Promise<ImageSource> {
    // Its window has changed. The old view may still be on the screen, so it is left to the collector.
    if (this.viewUrls.get(image.id) !== image.view_url) this.sources.delete(image.id);
    this.viewUrls.set(image.id, image.view_url);
    const view = remember(this.sources, image.id, async () => this.decoder.decode(await fetchView(image)));
    const [source] = await Promise.all([view, this.values.areNeeded && this.values.loadUnasked(image)]);
    return source;
  }

  /** Its window has changed, and so perhaps has every other image's. */
  sourceAgain(image: ImageDetails): Promise<ImageSource> {
    for (const imageId of this.records.keys()) if (imageId !== image.id) this.records.delete(imageId);
    return this.source(image);
  }

  /** Keeps as many of these images as fit, the first at any size, and drops all others. */
  async keep(imageIds: readonly number[], isStillWanted: () => boolean): Promise<void> {
    const results = await Promise.allSettled(imageIds.map((imageId) => this.record(imageId)));
    if (!isStillWanted()) return;
    let pixels = 0;
    const images = results
      .flatMap((result) => (result.status === "fulfilled" ? result.value.image : []))
      .filter(({ width, height }, i) => (pixels += width * height) <= PIXEL_BUDGET || i === 0);
    this.dropExcept(
      imageIds,
      images.map(({ id }) => id),
    );
    // One at a time, so that the likeliest is ready first. A failure shows when the image is opened.
    for (const image of images) if (isStillWanted()) await this.source(image).catch(() => {});
  }

  dropExcept(records: readonly number[], sources: readonly number[]): void {
    this.forget([...this.records.keys()].filter((imageId) => !records.includes(imageId)));
    this.dropSourcesExcept(sources);
  }

  close(): void {
    this.dropSourcesExcept([]);
    this.decoder.close();
  }

  /** Bitmaps live outside the script's heap, where the collector would leave them for too long. */
  private dropSourcesExcept(kept: readonly number[]): void {
    for (const [imageId, source] of this.sources) {
      if (kept.includes(imageId)) continue;
      this.sources.delete(imageId);
      source.then(
        (levels) => levels.forEach((level) => level.close()),
        () => {},
      );
    }
  }
}
