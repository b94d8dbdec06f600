import { parseValues, type Values } from "../canvas/values";
import { fetchValues, type ImageDetails } from "../server";

const MOST_BYTES = 200e6;
const MOST_PIXELS_UNASKED = 30e6;

/** Its values are fetched only when a person asks to change the window. */
export function isTooLarge({ width, height }: ImageDetails): boolean {
  return width * height > MOST_PIXELS_UNASKED;
}

interface Entry {
  readonly loading: Promise<Values | null>;
  values?: Values | null;
}

/** The values of the deep images that were wanted last. */
export class ValueCache {
  /** While a person has a window of their own, an image is ready to be shown only with its values. */
  areNeeded = false;
  private readonly entries = new Map<string, Entry>();

  /** Null where the image is not deep, and undefined until that is known. */
  peek({ values_url }: ImageDetails): Values | null | undefined {
    return values_url ? this.entries.get(values_url)?.values : null;
  }

  async load({ values_url: url }: ImageDetails): Promise<Values | null> {
    if (!url) return null;
    const entry = this.entries.get(url) ?? this.fetch(url);
    this.entries.delete(url);
    this.entries.set(url, entry);
    return entry.loading;
  }

  /** It never fails, since the view can stand in. */
  async loadUnasked(image: ImageDetails): Promise<void> {
    if (!isTooLarge(image)) await this.load(image).catch(() => {});
  }

  private fetch(url: string): Entry {
    const entry: Entry = {
      loading: fetchValues(url).then((file) => {
        entry.values = file.byteLength ? parseValues(file) : null;
        this.trim(entry);
        return entry.values;
      }),
    };
    entry.loading.catch(() => this.entries.delete(url));
    return entry;
  }

  private trim(kept: Entry): void {
    let bytes = 0;
    for (const [url, entry] of [...this.entries].reverse()) {
      bytes += entry.values?.bytes ?? 0;
      if (bytes > MOST_BYTES && entry !== kept) this.entries.delete(url);
    }
  }
}
