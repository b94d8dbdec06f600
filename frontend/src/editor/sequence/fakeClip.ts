/** For tests: a `FakeServer` whose images but the last are one clip, behind a `vi.mock` of `requests.ts` too. */
import { vi } from "vitest";

import type { LabelObject } from "../document/labels";
import { confirmed } from "../document/provenance";
import { FakeServer } from "../fakeServer";
import * as requests from "./requests";

export class FakeClip extends FakeServer {
  /** The frame on which every carried object is lost. */
  lostAt = Infinity;
  readonly frameIds: number[];
  private readonly suggestings = new Map<number, number>();
  private readonly jobs: { -readonly [Key in keyof requests.CarryJob]: requests.CarryJob[Key] }[] = [];

  constructor(frames: number) {
    super(frames + 1);
    this.frameIds = Array.from({ length: frames }, (_, index) => index + 1);
    vi.stubGlobal("requestAnimationFrame", (paint: () => void) => setTimeout(paint, 16));
    const calls = vi.mocked(requests);
    calls.fetchSequence.mockImplementation(() => this.reply(() => this.describe()));
    calls.propagate.mockImplementation((imageId, { objects }) =>
      this.reply(() => this.carry(imageId, objects!)),
    );
    calls.fetchJob.mockImplementation((id) => this.reply(() => structuredClone(this.jobs[id])));
    calls.cancelJob.mockImplementation((id) =>
      this.reply(() => (this.jobs[id].state = "cancelled") as never),
    );
    calls.acceptFrames.mockImplementation((_, { first, last }) =>
      this.reply(() => {
        for (const id of this.frameIds.slice(first, last + 1))
          this.store({ objects: this.stored(id).objects.map(confirmed) }, id);
        return { masks: 0, revisions: {} };
      }),
    );
    calls.finishSequence.mockImplementation(() =>
      this.reply(() => this.frameIds.map((id) => this.store({ complete: true }, id)) as never),
    );
  }

  override details(id = 1) {
    return { ...super.details(id), sequence_id: this.frameIds.includes(id) ? 1 : null };
  }

  private describe(): requests.SequenceDetail {
    const all = this.frameIds.map((id) => this.stored(id));
    const frames = {
      image_ids: this.frameIds,
      positions: this.frameIds.map((id) => id - 1),
      view_urls: this.frameIds.map(String),
      states: all.map(({ objects }) => objects.at(0)?.state ?? ("empty" as const)),
      complete: all.map(({ complete }) => complete),
      overlay_versions: all.map(({ revision }, index) => revision + (this.suggestings.get(index + 1) ?? 0)),
    };
    return structuredClone({
      id: 1,
      project_id: 1,
      name: "clip",
      kind: "video",
      frames,
    }) as requests.SequenceDetail;
  }

  /** Forward, a frame for each `thinking`. As on the real server, suggestions make no revision. */
  private carry(from: number, ids: string[]): requests.CarryJob {
    const sources = this.stored(from).objects.filter(({ id }) => ids.includes(id));
    const result: requests.Propagation = { first: from - 1, last: from - 1, frames: 0, masks: 0, stops: [] };
    const job = { id: this.jobs.length, state: "running", message: "", error: null, result } as const;
    const stored = this.jobs[this.jobs.push({ ...job }) - 1];
    const advance = (imageId: number) => {
      if (stored.state !== "running") return;
      result.last = imageId - 1;
      if (imageId !== this.lostAt) this.suggest(imageId, sources);
      if (imageId !== this.lostAt && imageId < this.frameIds.length)
        return void setTimeout(() => advance(imageId + 1), this.thinking);
      const reason = imageId === this.lostAt ? "gone" : "end";
      const place = { direction: "forward", reason, position: imageId - 1, image_id: imageId } as const;
      result.stops = sources.map(({ id, track }) => ({ object: id, track: track!, ...place }));
      stored.state = "succeeded";
    };
    setTimeout(() => advance(from + 1), this.thinking);
    return structuredClone(job);
  }

  private suggest(imageId: number, sources: LabelObject[]): void {
    const guess = { box: null, points: [], state: "suggested", origin: null } as const;
    const objects = sources.map((source) => ({ ...source, ...guess, id: `${source.track}-${imageId}` }));
    const annotation = this.stored(imageId);
    if (annotation.objects.some(({ state }) => state === "confirmed")) return;
    this.annotations.set(imageId, { ...annotation, objects });
    this.suggestings.set(imageId, (this.suggestings.get(imageId) ?? 0) + 1);
  }
}
