import { beforeEach, describe, expect, it, vi } from "vitest";

import { newObject } from "../document/labels";
import { block, drawn, FakeServer, pass } from "../fakeServer";
import type { Box } from "../geometry";
import { maskOf } from "../mask/rle";
import type { Pointer } from "../pointer";
import { fetchOffers, predict, prepareImage, releaseImage, reviewImage, withdrawReview } from "../server";
import type { Mode } from "../workbench/workbench";
import type { Editor } from "./editor";
import { openEditor } from "./testEditor";

vi.mock("../server");
vi.mock("../canvas/imageSource", () => ({
  ImageDecoder: class {
    decode = async () => [];
  },
}));

const BOX: Box = [40, 40, 120, 120];
let server: FakeServer;
let editor: Editor;

beforeEach(() => {
  server = new FakeServer(4);
});

async function open(mode: Mode = "label", imageId: number | null = null): Promise<void> {
  editor = await openEditor(mode, imageId);
}

function drag([x0, y0, x1, y1]: Box, keys: Partial<Pointer> = {}): void {
  const pointer = (x: number, y: number) => ({
    at: { x, y },
    scale: 1,
    negative: false,
    isShifted: false,
    ...keys,
  });
  editor.tool!.down(pointer(x0, y0));
  editor.tool!.up(pointer(x1, y1));
}

const click = (x: number, y: number, keys: Partial<Pointer> = {}) => drag([x, y, x, y], keys);
const openId = () => editor.openImage?.image.id;
const objects = () => editor.openImage!.labeller.labels.objects;
const finished = () => [...server.annotations].filter(([, { complete }]) => complete).map(([id]) => id);

describe("verdicts", () => {
  it.each([0, 70, 200, 400, 499])("count once when the second press comes after %i ms", async (gap) => {
    await open();
    editor.verdicts.nothingHere();
    await pass(gap);
    editor.verdicts.nothingHere();
    await pass(1000);
    expect([finished(), openId()]).toEqual([[1], 2]);
    editor.verdicts.nothingHere();
    await pass(1000);
    expect(finished()).toEqual([1, 2]);
  });

  it("count at once on an image that the person has worked on", async () => {
    await open("quick");
    editor.verdicts.nothingHere();
    await pass(100);
    drag(BOX);
    editor.confirm();
    await pass(1000);
    expect(finished()).toEqual([1, 2]);
  });

  it("wait again when a colleague's work comes onto the screen", async () => {
    await open();
    server.store({ objects: [drawn("a", BOX)] });
    void editor.pager.refresh();
    await pass(100);
    editor.verdicts.finish(true);
    await pass(1000);
    expect(finished()).toEqual([]);
  });

  it("are undone with the suggestions that they accepted, on their own image", async () => {
    await open();
    drag(BOX);
    await pass(1000);
    editor.verdicts.finish(true);
    await pass(1000);
    drag(BOX);
    editor.undo();
    editor.undo();
    await pass(1000);
    expect([finished(), openId()]).toEqual([[1], 2]);
    void editor.verdicts.undo();
    await pass(1000);
    expect([finished(), openId(), server.stored().objects[0].state]).toEqual([[], 1, "suggested"]);
  });

  it.each([5, 1000])("are what Undo takes back %i ms later, but not after another move", async (delay) => {
    await open();
    editor.verdicts.nothingHere();
    await pass(delay);
    editor.undo();
    await pass(1000);
    expect([finished(), openId()]).toEqual([[], 1]);
    editor.verdicts.nothingHere();
    void editor.pager.next(true);
    await pass(1000);
    editor.undo();
    await pass(1000);
    expect([finished(), openId()]).toEqual([[1], 3]);
  });

  it("of a reviewer count once too, and are withdrawn by Undo", async () => {
    for (const id of [1, 2]) server.store({ complete: true }, id);
    await open("review");
    editor.verdicts.finish(true);
    await pass(400);
    editor.verdicts.finish(true);
    await pass(1000);
    editor.undo();
    await pass(1000);
    expect(vi.mocked(reviewImage).mock.calls.map(([id]) => id)).toEqual([1]);
    expect([vi.mocked(withdrawReview).mock.calls, openId()]).toEqual([[[1]], 1]);
  });
});

describe("paging", () => {
  it.each([
    { taken: [], reached: 2 },
    { taken: [2], reached: 3 },
  ])("goes back and on to image $reached when others have $taken", async ({ taken, reached }) => {
    await open();
    editor.verdicts.nothingHere();
    await pass(1000);
    void editor.pager.previous();
    await pass(1000);
    for (const id of taken) server.taken.add(id);
    void editor.pager.next(true);
    await pass(1000);
    expect(openId()).toBe(reached);
    void editor.pager.previous();
    await pass(1000);
    expect(openId()).toBe(1);
  });

  it("adds up quick presses, and hands back the images that it passed", async () => {
    await open();
    void editor.pager.next(true);
    void editor.pager.next(true);
    await pass(1000);
    expect([openId(), vi.mocked(releaseImage).mock.calls.flat().sort()]).toEqual([3, [1, 2]]);
  });

  it("stays, and keeps the image, when the queue cannot be reached", async () => {
    await open();
    server.isDown = true;
    void editor.pager.next(true);
    await pass(1000);
    expect([openId(), editor.bench.state.notice]).toEqual([1, expect.stringContaining("cannot be reached")]);
    expect(releaseImage).not.toHaveBeenCalled();
  });
});

describe("prompting", () => {
  it("drops a late answer to a box that has been resized", async () => {
    await open();
    server.thinking = 900;
    drag(BOX);
    server.thinking = 100;
    drag([110, 110, 150, 150], { isShifted: true });
    await pass(2000);
    expect(objects()).toMatchObject([{ box: [40, 40, 160, 160], mask: block([40, 40, 160, 160]) }]);
  });

  it("makes an object of each box, even where it begins on the last one's corner", async () => {
    await open();
    for (let x = 0; x < 300; x += 10) drag([x, 0, x + 10, 20]);
    expect(objects()).toHaveLength(30);
  });

  it("confirms no mask that is on its way or hidden", async () => {
    await open();
    drag(BOX);
    editor.verdicts.finish(true);
    editor.bench.set({ masksHidden: true });
    await pass(1000);
    editor.confirm();
    expect(editor.openImage!.labeller.selected).toBeUndefined();
    editor.verdicts.finish(true);
    await pass(1000);
    expect([finished(), objects()[0].state]).toEqual([[], "suggested"]);
    editor.confirm();
    expect(objects()[0].state).toBe("confirmed");
  });

  it("lets Select change no prompt that is out of sight, and delete no object", async () => {
    const dot = { ...newObject(1), points: [[200.5, 50.5, 1]] } as const;
    server.store({
      objects: [
        { ...drawn("a", BOX), box: BOX },
        { ...dot, mask: block([190, 40, 210, 60]), state: "suggested" },
      ],
    });
    await open();
    editor.pickTool("select");
    drag([80, 80, 100, 100]);
    click(80, 80);
    drag([80, 80, 100, 100]);
    for (const negative of [true, true, false]) click(200, 50, { negative });
    expect(objects()).toEqual(server.stored().objects);
  });

  it("selects a dot that is clicked again in a quick pass, and removes it at the next click", async () => {
    await open("quick");
    drag(BOX);
    click(80, 80);
    click(82, 81);
    click(95, 80);
    expect(objects()).toHaveLength(3);
    click(80, 80);
    click(80, 80);
    expect(objects().map(({ points }) => points)).toEqual([[], [[95.5, 80.5, 1]]]);
    expect(predict).not.toHaveBeenCalled();
  });

  it("asks for the masks of a quick pass's boxes, until the image is left", async () => {
    const boxes = Array.from({ length: 50 }, () => ({ ...newObject(1), box: BOX }));
    server.store({ objects: boxes, complete: true });
    await open("label", 1);
    expect(objects()[0].state).toBe("suggested");
    void editor.pager.next(true);
    await pass(20_000);
    expect(vi.mocked(predict).mock.calls.length).toBeLessThan(10);
  });
});

describe("offers", () => {
  const OTHER: Box = [200, 40, 280, 120];
  const stored = () => server.stored().objects.map(({ state, origin, model }) => [state, origin, model]);
  const masks = () => objects().map(({ mask }) => mask);

  beforeEach(() => void (server.offers = [BOX, OTHER]));

  it("are asked for on opened images only, while the next are prepared", async () => {
    await open();
    expect(masks()).toEqual([block(BOX), block(OTHER)]);
    expect(vi.mocked(fetchOffers).mock.calls.map(([id]) => id)).toEqual([1]);
    expect(vi.mocked(prepareImage).mock.calls.flat()).toEqual([1, 2, 3]);
  });

  it("store nothing when looked at or dismissed, and dismissed ones do not come back", async () => {
    await open();
    editor.openImage!.labeller.dismiss({ x: 80, y: 80 });
    expect(masks()).toEqual([block(OTHER)]);
    editor.openImage!.labeller.dismissAll();
    for (const imageId of [2, 1]) {
      void editor.pager.goTo(imageId);
      await pass(1000);
    }
    expect([masks(), server.stored(1).revision, server.stored(2).revision]).toEqual([[], 0, 0]);
    editor.undo();
    expect(masks()).toEqual([block(OTHER)]);
  });

  it("are saved as accepted or corrected, and never while they are only offers", async () => {
    await open();
    click(50, 50, { negative: true });
    await pass(1000);
    expect(stored()).toEqual([["suggested", "corrected", "prompt-1"]]);
    editor.verdicts.finish(true);
    await pass(1000);
    expect(stored()).toEqual([
      ["confirmed", "corrected", "prompt-1"],
      ["confirmed", "accepted", "learnt-3"],
    ]);
    expect(server.stored().objects.map(({ points }) => points)).toEqual([[[50.5, 50.5, 0]], []]);
    void editor.verdicts.undo();
    await pass(1000);
    expect([objects().length, stored().length]).toEqual([2, 1]);
  });

  it.each<[string, Box]>([
    ["round it", [30, 30, 125, 125]],
    ["on a part of it", [40, 40, 70, 70]],
  ])("give way to a box drawn %s, until that is undone", async (_, box) => {
    await open();
    drag(box);
    await pass(1000);
    expect(masks()).toEqual([block(OTHER), block(box)]);
    editor.undo();
    expect(masks()).toEqual([block(BOX), block(OTHER)]);
  });

  it("wait for a gesture to end, and leave out what it marked", async () => {
    server.thinking = 1200;
    await open();
    const at = (x: number) => ({ at: { x, y: x }, scale: 1, negative: false, isShifted: false });
    editor.tool!.down(at(40));
    await pass(1000);
    expect(masks()).toEqual([]);
    editor.tool!.up(at(120));
    await pass(200);
    expect(masks()).toEqual([null, block(OTHER)]);
  });

  it("wait until the whole image is in view", async () => {
    server.thinking = 1200;
    await open();
    editor.camera.zoomTo(8);
    await pass(1000);
    expect(masks()).toEqual([]);
    editor.camera.fit();
    await pass(200);
    expect(masks()).toHaveLength(2);
  });

  it.each([
    [100, [true, 1]],
    [400, [false, 1]],
    [1000, [true, 2]],
  ])("are accepted only once seen: finishing %i ms after the person's own mask", async (delay, expected) => {
    server.offers = [OTHER];
    server.thinking = 1250;
    await open();
    const { labeller } = editor.openImage!;
    labeller.paint(labeller.blankObject(), maskOf(block(BOX)), false);
    editor.confirm();
    await pass(delay);
    editor.confirm();
    editor.verdicts.finish(true);
    await pass(2000);
    expect([server.stored().complete, stored().length]).toEqual(expected);
  });

  it("go when a colleague's work comes, or a quick pass begins", async () => {
    await open();
    editor.setMode("quick");
    expect(masks()).toEqual([]);
    editor.setMode("label");
    await pass(1000);
    expect(masks()).toHaveLength(2);
    server.store({ objects: [drawn("a", BOX)] });
    void editor.pager.refresh();
    await pass(1000);
    expect([objects().map(({ id }) => id), server.stored().revision]).toEqual([["a"], 1]);
  });

  it.each(["quick", "label"] as const)(
    "are not asked for in a quick pass, or after work (%s)",
    async (mode) => {
      if (mode === "label") server.store({ objects: [] });
      await open(mode);
      expect([openId(), vi.mocked(fetchOffers).mock.calls]).toEqual([1, []]);
    },
  );

  it("fail without a word", async () => {
    vi.mocked(fetchOffers).mockRejectedValue(new Error("No weights."));
    await open();
    expect([openId(), masks(), editor.bench.state.notice]).toEqual([1, [], null]);
  });
});
