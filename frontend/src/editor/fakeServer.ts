/** For tests with fake timers: a server in memory, behind a `vi.mock` of `server.ts`, and what a page needs of a browser. */
import { afterEach, vi } from "vitest";

import { ApiError, unreachable } from "../api/errors";
import { type Annotation, type LabelObject, newObject } from "./document/labels";
import type { Box } from "./geometry";
import { encode, type Rle } from "./mask/rle";
import { polygon } from "./mask/shapes";
import * as calls from "./server";

const SIZE = { width: 320, height: 240 };

export function block([x0, y0, x1, y1]: Box): Rle {
  const corners = [
    { x: x0, y: y0 },
    { x: x1, y: y0 },
    { x: x1, y: y1 },
    { x: x0, y: y1 },
  ];
  return encode(polygon(corners, SIZE), SIZE);
}

export function drawn(id: string, box: Box): LabelObject {
  return { ...newObject(1), id, mask: block(box), state: "confirmed", origin: "drawn" };
}

export function pass(milliseconds: number): Promise<unknown> {
  return vi.advanceTimersByTimeAsync(milliseconds);
}

class FakeStorage {
  [key: string]: unknown;
  getItem(key: string) {
    return this[key] ?? null;
  }
  setItem(key: string, value: string) {
    this[key] = value;
  }
  removeItem(key: string) {
    delete this[key];
  }
}

afterEach(() => void vi.clearAllTimers());

/** Its images are numbered from 1. Each request takes `latency` milliseconds, and a model's `thinking`. */
export class FakeServer {
  latency = 20;
  thinking = 200;
  isDown = false;
  /** What it offers on every image. */
  offers: Box[] = [];
  lookAlikes: { box: Box; score: number }[] = [];
  /** Images that the queue gives to someone else. */
  readonly taken = new Set<number>();
  readonly annotations = new Map<number, Annotation>();
  private readonly skipped = new Set<number>();

  constructor(images: number) {
    for (let id = 1; id <= images; id++)
      this.annotations.set(id, {
        revision: 0,
        complete: false,
        ignore: null,
        regions: [],
        objects: [],
        orphans: [],
      });
    vi.useFakeTimers();
    vi.resetAllMocks();
    vi.stubGlobal("window", Object.assign(new EventTarget(), { setTimeout }));
    vi.stubGlobal("document", new EventTarget());
    vi.stubGlobal("localStorage", new FakeStorage());
    this.answer();
  }

  stored(imageId = 1): Annotation {
    return structuredClone(this.annotations.get(imageId)!);
  }

  details(id = 1): calls.ImageDetails {
    return { id, project_id: 1, name: `${id}.png`, ...SIZE } as calls.ImageDetails;
  }

  /** Someone else's save. */
  store(change: Partial<Annotation>, imageId = 1): number {
    const revision = this.stored(imageId).revision + 1;
    this.annotations.set(imageId, { ...this.stored(imageId), ...structuredClone(change), revision });
    return revision;
  }

  protected async reply<T>(answer: () => T, delay = this.latency): Promise<T> {
    await new Promise((arrived) => setTimeout(arrived, delay));
    if (this.isDown) throw unreachable();
    return answer();
  }

  private answer(): void {
    const server = vi.mocked(calls);
    for (const call of [server.prepareImage, server.releaseImage, server.withdrawReview, server.reviewImage])
      call.mockImplementation(() => this.reply(() => undefined as never));
    server.leaseImage.mockResolvedValue({ open_by: null, seconds: 900 });
    server.fetchLatest.mockImplementation((id) =>
      this.reply(() => ({ image: this.details(id), annotation: this.stored(id) })),
    );
    server.saveAnnotation.mockImplementation(
      (id, { revision, labels: { complete, ignore, regions, objects } }) =>
        this.reply(() => {
          const current = this.stored(id);
          if (revision !== current.revision) throw new ApiError("Stale", 409, { current });
          return {
            revision: this.store({ complete, ignore, regions, objects }, id),
            complete,
            state: "started",
            orphaned: [],
          };
        }),
    );
    server.takeFromQueue.mockImplementation((_, { mode, exclude = [], skip, resume }) =>
      this.reply(() => {
        if (skip) this.skipped.add(skip);
        const waiting = [...this.annotations.keys()].filter(
          (id) =>
            this.stored(id).complete === (mode === "review") &&
            !exclude.includes(id) &&
            !this.skipped.has(id),
        );
        const free = [...(resume ? [resume] : []), ...waiting].filter((id) => !this.taken.has(id));
        const [image = null, ...upcoming] = free.map((id) => this.details(id));
        return { image, upcoming, skipped: 0 };
      }),
    );
    server.fetchOffers.mockImplementation(() =>
      this.reply(() => {
        const objects = this.offers.map((box) => ({ class_id: 1, score: 0.8, mask: block(box) }));
        return { model: "learnt-3", objects } as Awaited<ReturnType<typeof calls.predict>>;
      }, this.thinking),
    );
    server.findLookAlikes.mockImplementation(({ like }) =>
      this.reply(() => {
        const finds = [...like.map((box) => ({ box, score: 1 })), ...this.lookAlikes];
        const objects = finds.map(({ box, score }) => ({ class_id: null, score, mask: block(box) }));
        return { model: "sam", objects, default_threshold: 0.5 } as Awaited<ReturnType<typeof calls.predict>>;
      }, this.thinking),
    );
    server.predict.mockImplementation(({ box }) =>
      this.reply(() => {
        const objects = [{ class_id: 1, score: 0.9, mask: block(box ?? [0, 0, 40, 40]) }];
        return { model: "prompt-1", objects } as Awaited<ReturnType<typeof calls.predict>>;
      }, this.thinking),
    );
  }
}
