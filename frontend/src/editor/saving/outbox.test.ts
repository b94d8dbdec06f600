import { beforeEach, expect, it, vi } from "vitest";

import { type LabelObject, withObject, without } from "../document/labels";
import { drawn, FakeServer, pass } from "../fakeServer";
import { saveAnnotation } from "../server";
import { Drafts } from "./drafts";
import { keepSending } from "./keepSending";
import { Outbox } from "./outbox";

vi.mock("../server");

const [SMALL, LARGE, OTHER] = [
  drawn("a", [0, 0, 9, 9]),
  drawn("a", [0, 0, 30, 9]),
  drawn("b", [50, 0, 59, 9]),
];
let server: FakeServer;

beforeEach(() => {
  server = new FakeServer(2);
});

function openTab(userId = 1) {
  const outbox = new Outbox(new Drafts(userId));
  const autosave = outbox.open(server.details(), server.stored());
  const { document } = autosave;
  return {
    outbox,
    autosave,
    put: (object: LabelObject) => document.commit(withObject(document.labels, object)),
    finish: () => document.commit({ ...document.labels, complete: true }),
    warnings: () => outbox.state.warnings.map(({ image, text }) => `${image.name}: ${text}`),
    statuses: () => outbox.state.unsent.map(({ state }) => state.status),
  };
}

it("sends a burst of edits as one save, and keeps a draft only until it is answered", async () => {
  const tab = openTab();
  tab.put(SMALL);
  await pass(100);
  tab.put(LARGE);
  expect([tab.statuses(), Object.keys(localStorage).length]).toEqual([["saving"], 1]);
  await pass(1000);
  expect(server.stored()).toMatchObject({ revision: 1, objects: [LARGE] });
  expect([tab.statuses(), Object.keys(localStorage).length]).toEqual([[], 0]);
});

it("names the suggestions that it has had, so that the server can tell deleted ones from new ones", async () => {
  server.store({ objects: [SMALL, { ...OTHER, state: "suggested", origin: null }] });
  const { document } = openTab().autosave;
  document.commit(without(document.labels, ({ id }) => id === OTHER.id));
  await pass(1000);
  expect(vi.mocked(saveAnnotation).mock.calls.map(([, { seen }]) => seen)).toEqual([[OTHER.id]]);
});

it("sends the same save again, ever less often, until the server is back", async () => {
  const tab = openTab();
  server.isDown = true;
  tab.put(SMALL);
  await pass(1000);
  tab.put(OTHER);
  await pass(60_000);
  const saves = vi.mocked(saveAnnotation).mock.calls.map(([, { id }]) => id);
  expect([new Set(saves).size, tab.statuses()]).toEqual([1, ["retrying"]]);
  expect(saves.length).toBeLessThan(15);
  server.isDown = false;
  await pass(10_000);
  expect([server.stored().objects, tab.statuses()]).toEqual([[SMALL, OTHER], []]);
});

it("keeps one person's painting and another's change of class", async () => {
  server.store({ objects: [SMALL] });
  const [painter, other] = [openTab(1), openTab(2)];
  painter.put(LARGE);
  await pass(1000);
  other.put({ ...SMALL, class_id: 2 });
  await pass(1000);
  expect(server.stored().objects).toEqual([{ ...LARGE, class_id: 2 }]);
  expect(other.warnings()).toEqual([]);
});

it("tells both people when one's painting replaces the other's, until they dismiss it", async () => {
  server.store({ objects: [SMALL] });
  const [first, second] = [openTab(1), openTab(2)];
  first.put(LARGE);
  await pass(1000);
  second.put(drawn("a", [0, 0, 9, 30]));
  await pass(1000);
  second.put(OTHER);
  await pass(1000);
  first.autosave.receive(server.stored());
  expect(second.warnings()).toEqual([expect.stringMatching(/^1.png: .*Your edits were kept/)]);
  expect(first.warnings()).toEqual([expect.stringContaining("1 object that you worked on")]);
  second.outbox.dismiss(second.outbox.state.warnings[0]);
  expect(second.warnings()).toEqual([]);
});

it("says that a deletion was overruled", async () => {
  server.store({ objects: [SMALL] });
  const { autosave, warnings } = openTab();
  server.store({ objects: [LARGE] });
  autosave.document.commit(without(autosave.document.labels, () => true));
  await pass(1000);
  expect(autosave.document.labels.objects).toEqual([LARGE]);
  expect(warnings()).toEqual([expect.stringContaining("Your deletion of 1 object was not applied")]);
});

it.each(["before", "after"])(
  "leaves an image unfinished when X comes %s a colleague's save",
  async (when) => {
    const [hasty, colleague] = [openTab(1), openTab(2)];
    const steps = [hasty.finish, () => colleague.put(SMALL)];
    for (const step of when === "before" ? steps : steps.reverse()) {
      step();
      await pass(1000);
    }
    expect(server.stored()).toMatchObject({ complete: false, objects: [SMALL] });
    if (when === "after") expect(hasty.warnings()).toEqual([expect.stringContaining("was not finished")]);
  },
);

it("gives a reviewer no revision to accept that holds what they have not seen", async () => {
  server.store({ objects: [SMALL], complete: true });
  const { autosave, put } = openTab();
  server.store({ objects: [SMALL, OTHER] });
  put(LARGE);
  await Promise.all([expect(autosave.seenRevision()).rejects.toThrow("Look at it"), pass(1000)]);
  expect(await autosave.seenRevision()).toBe(3);
});

it("counts another tab's draft of the open image as unsent, and sends it once that tab closes", async () => {
  const staying = openTab();
  keepSending(staying.outbox, new AbortController().signal);
  await pass(1000);
  const tellOfStorage = () => {
    for (const key of Object.keys(localStorage))
      window.dispatchEvent(Object.assign(new Event("storage"), { key }));
  };
  const closing = openTab();
  closing.put(SMALL);
  vi.clearAllTimers();
  tellOfStorage();
  await pass(1000);
  expect([staying.statuses(), server.stored().objects]).toEqual([["saving"], []]);
  closing.outbox.drafts.handOver();
  tellOfStorage();
  await pass(1000);
  expect([staying.statuses(), server.stored().objects]).toEqual([[], [SMALL]]);
});

it("shows a draft that cannot be sent, and sends one that has only a draft's required fields", async () => {
  const changes = { objects: [{ id: "a", object: SMALL, seen: [""] }], complete: true };
  const draft = { imageId: 2, changes, spent: { seconds: 1, clicks: 1 }, writtenAt: Date.now() };
  localStorage.setItem("fewmask.draft.1.1.earlier", JSON.stringify(draft));
  server.isDown = true;
  const { outbox, statuses } = openTab();
  keepSending(outbox, new AbortController().signal);
  await pass(1000);
  expect(statuses()).toEqual(["retrying"]);
  server.isDown = false;
  await pass(61_000);
  expect([statuses(), server.stored(2)]).toMatchObject([[], { complete: true, objects: [SMALL] }]);
});
