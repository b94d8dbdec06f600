import { beforeEach, describe, expect, it, vi } from "vitest";

import { block, drawn, pass } from "../fakeServer";
import type { Box } from "../geometry";
import { OBJECT_COMMANDS } from "./commands";
import { commandFor } from "./keyboard";
import { WheelSteps } from "./wheel";
import { fetchOffers, fetchView, leaseImage, prepareImage, releaseImage, saveAnnotation } from "../server";
import type { Editor } from "../session/editor";
import { openEditor } from "../session/testEditor";
import { forSeeds, type Random } from "../testing";
import { colourOfKey } from "../workbench/colours";
import { FakeClip } from "../sequence/fakeClip";
import {
  acceptFrames,
  dismissFrames,
  finishSequence,
  type FrameState,
  reopenSequence,
} from "../sequence/requests";
import { CONFIRMED, stripColumns, SUGGESTED } from "../sequence/stripColumns";

const bitmaps = vi.hoisted(() => new Set<object>());
vi.mock("../server");
vi.mock("../sequence/requests");
vi.mock("../canvas/imageSource", () => ({
  ImageDecoder: class {
    async decode() {
      const bitmap: object = { close: () => bitmaps.delete(bitmap) };
      bitmaps.add(bitmap);
      return [bitmap];
    }
  },
}));

const FRAMES = 60;
const BOX: Box = [40, 40, 120, 120];
const seeded: Random[] = [];
forSeeds(3, (random) => seeded.push(random));
let server: FakeClip;
let editor: Editor;

beforeEach(async () => {
  bitmaps.clear();
  server = new FakeClip(FRAMES);
  editor = await openEditor("label", null);
});

const at = (x: number, y: number) => ({ at: { x, y }, scale: 1, negative: false, isShifted: false });
const openId = () => editor.openImage!.image.id;
const selected = () => editor.openImage!.labeller.selected;
const press = (key: string) => commandFor(key, editor)!.run(editor, key);
const idsOf = (call: typeof prepareImage | typeof fetchOffers | typeof leaseImage | typeof saveAnnotation) =>
  vi.mocked(call).mock.calls.map(([imageId]) => imageId);

function drag([x0, y0, x1, y1]: Box): void {
  editor.tool!.down(at(x0, y0));
  editor.tool!.up(at(x1, y1));
}

async function hold(key: string, times: number, gap = 30): Promise<void> {
  for (let pressed = 0; pressed < times; pressed++) {
    press(key);
    await pass(gap);
  }
}

describe("moving", () => {
  it("shows a frame that was read ahead at once, and keeps the view", async () => {
    editor.camera.zoomTo(4);
    const { view } = editor.camera.state;
    await hold(".", 1, 0);
    expect([openId(), editor.camera.state.view]).toEqual([2, view]);
  });

  it("asks nothing of the models, and saves nothing, until the person rests", async () => {
    await hold(".", 40);
    expect([idsOf(prepareImage), idsOf(fetchOffers)]).toEqual([[1], [1]]);
    await pass(2000);
    expect([idsOf(prepareImage), idsOf(fetchOffers)]).toEqual([
      [1, 41],
      [1, 41],
    ]);
    expect([idsOf(leaseImage), idsOf(saveAnnotation), idsOf(releaseImage)]).toEqual([[1], [], []]);
    expect(bitmaps.size).toBeLessThan(20);
    expect(vi.mocked(fetchView).mock.calls.length).toBeLessThan(55);
  });

  it("goes on showing frames, and ends on the right one, where the server cannot keep up", async () => {
    server.latency = 200;
    const shown = new Set<number>();
    editor.pager.subscribe(() => shown.add(openId()));
    await hold(".", 50);
    await pass(450);
    expect(openId()).toBe(51);
    expect([...shown].filter((id) => id > 20).length).toBeGreaterThan(2);
    expect(shown.size).toBeLessThan(40);
  });

  it("never takes a frame from under a gesture", async () => {
    editor.tool!.down(at(10, 10));
    await hold(".", 1);
    editor.tool!.up(at(50, 50));
    press("End");
    editor.tool!.down(at(100, 100));
    await pass(1000);
    editor.tool!.up(at(150, 150));
    await pass(1000);
    expect([openId(), editor.sequence!.playhead.state.index, server.stored(1).objects.length]).toEqual([
      1, 0, 2,
    ]);
  });

  it("drops a key that was meant for a frame still on its way", async () => {
    drag(BOX);
    await pass(1000);
    for (const key of ["End", "Delete", "X", "Enter"]) press(key);
    await pass(1000);
    expect([openId(), server.stored(1).objects[0].state, server.stored(FRAMES).complete]).toEqual([
      FRAMES,
      "suggested",
      false,
    ]);
  });

  it("gives late answers to the frames that asked, and keeps their undo steps", async () => {
    server.store({ objects: [drawn("old", BOX)] }, 2);
    await pass(6000);
    server.thinking = 3000;
    drag(BOX);
    press("Esc");
    await hold(".", 1);
    editor.openImage!.labeller.select("old");
    press("K");
    drag([130, 60, 130, 60]);
    await hold(".", 50);
    await pass(4000);
    expect(server.stored(1).objects).toMatchObject([{ mask: block(BOX), state: "suggested" }]);
    expect(server.stored(2).objects).toMatchObject([{ mask: block([0, 0, 40, 40]), origin: "corrected" }]);
    expect(idsOf(saveAnnotation).filter((id) => id > 2)).toEqual([]);
    await hold("Home", 1, 1000);
    editor.undo();
    expect(editor.openImage!.labeller.labels.objects).toEqual([]);
  });

  it.each(seeded)(
    "stores every box and its mask on the frame that was in sight, in hurry %#",
    async (random) => {
      const expected = new Map(server.frameIds.map((id) => [id, [] as Box[]]));
      for (let action = 0; action < 60; action++) {
        server.latency = random(150);
        server.thinking = random(1500);
        press([".", ".", ",", "PageDown", "PageUp", "End"][Math.floor(random(6))]);
        await pass(random(60));
        if (random(1) < 0.6) continue;
        const box: Box = [action, 10, action + 40, 60];
        expected.get(openId())!.push(box);
        editor.tool!.down(at(box[0], box[1]));
        await hold(".", 1, random(300));
        editor.tool!.up(at(box[2], box[3]));
      }
      await pass(5000);
      for (const [id, boxes] of expected) {
        const stored = server.stored(id).objects.map(({ box, mask }) => [box, mask]);
        expect(stored).toEqual(boxes.map((box) => [box, block(box)]));
      }
      expect(editor.outbox.state.warnings).toEqual([]);
    },
  );

  it("turns a notch into one step, and a trackpad's trickle into a few", () => {
    const wheel = new WheelSteps();
    expect([100, -120, 360, 53].map((pixels) => wheel.take(pixels))).toEqual([1, -1, 3, 1]);
    expect([10, 10, -10, -10, -10].map((pixels) => wheel.take(pixels))).toEqual([0, 0, 0, 0, -1]);
  });
});

describe("an object's identity", () => {
  it("passes to what is drawn next on a frame that lacks it, with its colour", async () => {
    drag(BOX);
    await pass(1000);
    const { id } = selected()!;
    await hold(".", 1, 100);
    expect(editor.bench.state.ghosts).toMatchObject([{ id }]);
    expect(server.stored(1).objects[0].track).toBeUndefined();
    drag(BOX);
    await pass(1000);
    const { track } = server.stored(1).objects[0];
    expect([server.stored(2).objects[0].track, colourOfKey(track!)]).toEqual([track, colourOfKey(id)]);
    await hold(",", 1);
    expect(selected()?.id).toBe(id);
  });

  it("does not pass after Esc, and can be given afterwards", async () => {
    drag(BOX);
    await pass(1000);
    await hold(".", 1, 100);
    OBJECT_COMMANDS.cancel.run(editor, "Esc");
    drag(BOX);
    await pass(1000);
    expect(server.stored(2).objects[0].track).toBeUndefined();
    await hold("Y", 1, 1000);
    expect(server.stored(2).objects[0].track).toBe(server.stored(1).objects[0].track ?? "none");
  });
});

describe("carrying on", () => {
  it("waits for the mask, confirms it, and leads the person to where it was lost", async () => {
    server.lostAt = 9;
    drag(BOX);
    await hold("T", 1, 1400);
    expect(server.stored(1).objects).toMatchObject([{ state: "confirmed" }]);
    expect(selected()).toMatchObject({ state: "suggested", track: server.stored(1).objects[0].track });
    await pass(3000);
    const { carrier, frames } = editor.sequence!;
    expect([openId(), carrier.state.halts]).toMatchObject([9, [{ imageId: 9, reason: "gone" }]]);
    expect(frames.state.states.slice(0, 9)).toEqual(["confirmed", ...Array(7).fill("suggested"), "empty"]);
    expect(idsOf(prepareImage)).toEqual([1, 9]);
  });

  it("fills the frame that the person went to, with no clash, and stops on Esc", async () => {
    drag(BOX);
    await hold("T", 1, 700);
    await hold("PageDown", 1, 3000);
    const frame = openId();
    expect([frame < 16, selected()?.state, editor.outbox.state.warnings]).toEqual([true, "suggested", []]);
    await hold("Esc", 1, 1000);
    expect([openId(), editor.sequence!.carrier.state.halts]).toMatchObject([frame, [{ reason: "stopped" }]]);
    expect(server.stored(30).objects).toEqual([]);
  });

  it("is cleared from where it went wrong onward, though the person stepped back to find that frame", async () => {
    drag(BOX);
    await hold("T", 1, 15_000);
    await hold(",", 3);
    await hold("Shift+Delete", 1, 1000);
    const { track } = server.stored(1).objects[0];
    expect(vi.mocked(dismissFrames).mock.calls).toEqual([[1, { first: 56, last: 59, tracks: [track] }]]);
  });

  it("takes a clip from opening to finished in three actions, which can be undone", async () => {
    drag(BOX);
    await hold("T", 1, 15_000);
    await hold("A", 1, 1000);
    expect(server.frameIds.map((id) => server.stored(id))).toMatchObject(
      Array(FRAMES).fill({ complete: true, objects: [{ state: "confirmed" }] }),
    );
    expect([openId(), editor.sequence, editor.bench.state.ghosts]).toEqual([FRAMES + 1, null, []]);
    editor.undo();
    await pass(1000);
    expect(vi.mocked(reopenSequence).mock.calls).toEqual([[1, server.frameIds]]);
  });
});

describe("verdicts", () => {
  it("ask before frames with nothing marked are finished", async () => {
    drag(BOX);
    await pass(1000);
    await hold("A", 1, 1000);
    expect([editor.bench.state.dialog, vi.mocked(finishSequence).mock.calls]).toEqual(["finish", []]);
  });

  it("do not pass over a colleague's work that the strip has not shown", async () => {
    server.store({ objects: [drawn("theirs", BOX)] }, 30);
    void editor.verdicts.finishSequence(editor.sequence!);
    await pass(1000);
    expect([editor.bench.state.notice, openId()]).toEqual([expect.stringMatching(/^Someone else/), 1]);
  });

  it("on one frame go to the next, and are undone there", async () => {
    await hold("X", 1, 1000);
    expect([openId(), server.stored(1).complete]).toEqual([2, true]);
    editor.undo();
    await pass(1000);
    expect([openId(), server.stored(1).complete, idsOf(releaseImage)]).toEqual([1, false, []]);
  });

  it("on a range are no clash with the person's own suggestion", async () => {
    drag(BOX);
    await pass(1000);
    press("Shift+I");
    await hold(".", 3);
    await hold("Enter", 1, 1000);
    await hold("Home", 1, 1000);
    expect(vi.mocked(acceptFrames).mock.calls).toMatchObject([[1, { first: 0, last: 3 }]]);
    expect([selected()?.state, editor.outbox.state.warnings]).toEqual(["confirmed", []]);
  });
});

it("gives every frame a column of the strip, at any length", () => {
  forSeeds(40, (random) => {
    const [count, width] = [2 + Math.floor(random(20_000) ** random(1)), 1 + Math.floor(random(1200))];
    const lone = Math.floor(random(count));
    const columns = stripColumns(Array<FrameState>(count).fill("confirmed").with(lone, "suggested"), width);
    expect(columns[Math.floor((lone * width) / count)] & SUGGESTED).toBe(SUGGESTED);
    expect(columns.filter((flags) => flags !== CONFIRMED).length).toBeLessThanOrEqual(
      Math.ceil(width / count),
    );
  });
});
