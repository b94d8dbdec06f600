import { beforeEach, expect, it, vi } from "vitest";

import { NO_FILTER } from "../document/filter";
import { areaOf, extent, type LabelObject } from "../document/labels";
import { block, drawn, FakeServer, pass } from "../fakeServer";
import type { Box } from "../geometry";
import { COMMAND_GROUPS } from "../input/commands";
import { area } from "../mask/mask";
import { maskOrEmpty } from "../mask/rle";
import type { Pointer } from "../pointer";
import { findLookAlikes, predict } from "../server";
import { openEditor } from "../session/testEditor";
import type { Editor } from "../session/editor";

vi.mock("../server");
vi.mock("../canvas/imageSource", () => ({
  ImageDecoder: class {
    decode = async () => [];
  },
}));

let server: FakeServer;
let editor: Editor;

beforeEach(() => {
  server = new FakeServer(2);
});

async function open(...objects: LabelObject[]): Promise<void> {
  if (objects.length > 0) server.store({ objects });
  editor = await openEditor("label", 1);
}

function press(...names: string[]): void {
  const commands = Object.values(COMMAND_GROUPS).flat();
  for (const name of names) commands.find(({ keys }) => keys.includes(name))!.run(editor, name);
}

/** Through the positions x, y, x, y and so on. With one, it is a click. */
function drag(path: readonly number[], keys: Partial<Pointer> = {}): void {
  const at = (i: number) => ({
    at: { x: path[i], y: path[i + 1] },
    scale: 1,
    negative: false,
    isShifted: false,
    ...keys,
  });
  editor.tool!.down(at(0));
  for (let i = 2; i < path.length; i += 2) editor.tool!.drag(at(i));
  editor.tool!.up(at(path.length - 2));
}

async function stored(): Promise<readonly LabelObject[]> {
  await pass(2000);
  return server.stored().objects;
}

const guess = (id: string, box: Box, score = 0.9): LabelObject => ({
  ...drawn(id, box),
  state: "suggested",
  origin: null,
  model: "learnt-3",
  score,
});

it("splits in place and merges again, and the larger part keeps the track", async () => {
  await open({ ...drawn("a", [20, 20, 100, 60]), track: "t" }, drawn("top", [200, 20, 240, 60]));
  press("C");
  drag([40, 30, 40, 70]);
  expect(editor.bench.state.notice).toContain("Nothing was split");
  drag([40, 10, 40, 70]);
  const parts = await stored();
  expect(parts.map(extent)).toEqual([
    [40, 20, 100, 60],
    [20, 20, 40, 60],
    [200, 20, 240, 60],
  ]);
  expect(parts.map(({ track }) => track)).toEqual(["t", undefined, undefined]);
  press("V");
  drag([10, 10, 120, 10, 120, 70, 10, 70]);
  press("M");
  expect(await stored()).toMatchObject([
    { id: "a", track: "t", mask: block([20, 20, 100, 60]) },
    { id: "top" },
  ]);
  press("Ctrl+Z");
  expect(await stored()).toEqual(parts);
});

it("changes nothing that is locked, and draws round it", async () => {
  await open(drawn("a", [20, 20, 60, 60]));
  press("Ctrl+A", "Shift+L");
  const [locked] = await stored();
  for (const tool of "EBKC") {
    press("Ctrl+A", tool);
    drag([40, 10, 40, 70]);
  }
  press("Ctrl+A", "Delete", "Shift+J", "Esc", "I");
  drag([30, 30, 50, 50]);
  press("R");
  drag([40, 20, 100, 60]);
  expect((await stored()).map(({ mask }) => mask)).toEqual([locked.mask, block([60, 20, 100, 60])]);
  expect([locked.locked, server.stored().objects[0], server.stored().ignore]).toEqual([true, locked, null]);
});

it("keeps the polygon and the model to unlabelled pixels, and then fills the gaps", async () => {
  await open(drawn("a", [0, 0, 100, 240]));
  press("U", "P");
  for (const corner of [
    [50, 0],
    [200, 0],
    [200, 240],
    [50, 240],
  ])
    drag(corner);
  press("Enter", "R");
  drag([150, 0, 190, 240]);
  await pass(1000);
  expect(editor.bench.state.notice).toContain("unlabelled");
  press("Delete");
  drag([210, 0, 320, 240]);
  await pass(1000);
  press("Shift+G", "Shift+G");
  expect((await stored()).map((object) => [extent(object), object.state])).toEqual([
    [[0, 0, 100, 240], "confirmed"],
    [[100, 0, 205, 240], "confirmed"],
    [[205, 0, 320, 240], "suggested"],
  ]);
});

it("saves order, ignored pixels and regions beside a colleague's, and undoes only its own", async () => {
  await open(drawn("car", [20, 20, 60, 60]), drawn("road", [0, 0, 200, 100]), guess("g", [250, 20, 280, 60]));
  const before = server.stored().objects;
  const theirs = {
    objects: [...before, drawn("new", [0, 200, 9, 209])],
    regions: [[0, 200, 20, 220] as Box],
  };
  server.store({ ...theirs, ignore: block([300, 200, 310, 210]) });
  drag([150, 50]);
  press("Shift+B", "I");
  drag([100, 50]);
  press("Shift+R");
  drag([240, 0, 320, 100]);
  const [road, ...others] = await stored();
  const ignored = area(maskOrEmpty(server.stored().ignore)) - 100;
  expect(others.map(({ id, state }) => `${id} ${state}`)).toEqual([
    "car confirmed",
    "g confirmed",
    "new confirmed",
  ]);
  expect([ignored > 0, areaOf(road) + ignored, server.stored().regions.length]).toEqual([true, 200 * 100, 2]);
  press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z");
  await stored();
  expect(server.stored()).toMatchObject({ ...theirs, ignore: block([300, 200, 310, 210]) });
});

it("accepts only the guesses that pass the filter, and finishes nothing if none does", async () => {
  await open(
    guess("good", [0, 0, 30, 30]),
    guess("unsure", [40, 0, 70, 30], 0.2),
    guess("speck", [80, 0, 82, 2]),
  );
  const { document } = editor.openImage!;
  document.set({ filter: { ...NO_FILTER, leastScore: 1 } });
  press("A");
  expect(editor.bench.state.notice).toContain("Nothing is marked");
  document.set({ filter: { ...NO_FILTER, leastScore: 0.5, leastArea: 10 } });
  press("A");
  expect(await stored()).toMatchObject([{ id: "good", state: "confirmed" }]);
});

it("adds to an offer with one click only where no other can be meant", async () => {
  server.offers = [
    [20, 20, 60, 60],
    [90, 20, 130, 60],
  ];
  await open();
  drag([75, 40]);
  drag([40, 120]);
  expect(await stored()).toEqual([]);
  drag([40, 70]);
  expect(await stored()).toMatchObject([{ points: [[40.5, 70.5, 1]], origin: "corrected" }]);
});

it("finds the rest, stores none until accepted, and searches again without the dismissed", async () => {
  const boxes = [0, 40, 80, 120, 160].map((x): Box => [x, 0, x + 30, 30]);
  server.lookAlikes = boxes.slice(1).map((box, i) => ({ box, score: [0.9, 0.8, 0.7, 0.3][i] }));
  await open(drawn("a", boxes[0]));
  const { labeller } = editor.openImage!;
  press("L", "A");
  expect([await stored(), labeller.objects.map(extent)]).toEqual([[drawn("a", boxes[0])], boxes.slice(0, 4)]);
  for (const x of [50, 90]) labeller.dismiss({ x, y: 10 });
  press("Ctrl+Z", "L");
  await pass(1000);
  expect(vi.mocked(findLookAlikes).mock.lastCall).toMatchObject([
    { like: [boxes[0]], unlike: [boxes[1]], view: null },
  ]);
  press("A");
  expect((await stored()).map(extent)).toEqual([boxes[0], boxes[2], boxes[3]]);
});

it("finds look-alikes inside another class's object, and where a guess is out of sight", async () => {
  const boxes = [0, 40, 120].map((x): Box => [x, 0, x + 30, 30]);
  server.lookAlikes = boxes.slice(1).map((box) => ({ box, score: 0.9 }));
  const others = [drawn("cell", [35, 0, 100, 80]), guess("weak", boxes[2], 0.2)];
  await open(...others.map((other) => ({ ...other, class_id: 2 })), drawn("a", boxes[0]));
  press("L");
  await pass(1000);
  expect(editor.openImage!.document.labels.objects.slice(1).map(extent)).toEqual(boxes);
  expect(editor.openImage!.labeller.objects).toHaveLength(4);
});

it("drops the stored guesses that the filter leaves out when the image is left", async () => {
  await open(guess("good", [0, 0, 30, 30]), guess("unsure", [40, 0, 70, 30], 0.2));
  editor.openImage!.document.set({ filter: { ...NO_FILTER, leastScore: 0.5 } });
  expect(await stored()).toHaveLength(2);
  void editor.pager.goTo(2);
  expect(await stored()).toMatchObject([{ id: "good", state: "suggested" }]);
});

it("tells the model what is in view only when zoomed in", async () => {
  await open();
  editor.camera.resize({ width: 400, height: 200 });
  drag([150, 110, 170, 130]);
  editor.camera.zoomTo(4);
  editor.camera.centreOn({ x: 160, y: 120 });
  drag([160, 120], { negative: true });
  editor.camera.fit();
  await pass(1000);
  expect(vi.mocked(predict).mock.calls.map(([{ view }]) => view)).toEqual([null, [110, 95, 210, 145]]);
});

it("drops the guesses that the filter leaves out of a finished region, and only those", async () => {
  await open(
    guess("good", [0, 0, 30, 30]),
    guess("unsure", [40, 0, 70, 30], 0.2),
    guess("far", [200, 0, 230, 30], 0.2),
  );
  editor.openImage!.document.set({ filter: { ...NO_FILTER, leastScore: 0.5 } });
  press("Shift+R");
  drag([0, 0, 100, 100]);
  expect((await stored()).map(({ id, state }) => `${id} ${state}`)).toEqual([
    "good confirmed",
    "far suggested",
  ]);
});
