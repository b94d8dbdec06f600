/** For tests with a `FakeServer`. */
import type { LabelClass } from "../../projects/queries";
import { pass } from "../fakeServer";
import { Drafts } from "../saving/drafts";
import { Outbox } from "../saving/outbox";
import type { Mode } from "../workbench/workbench";
import { Editor } from "./editor";

export async function openEditor(mode: Mode, imageId: number | null): Promise<Editor> {
  const callbacks = { onClassesChanged() {}, onCountsChanged() {} };
  const place = {
    userId: 1,
    projectId: 1,
    imageId,
    followsQueue: true,
    galleryFilters: new URLSearchParams(),
  };
  const editor = new Editor({ ...place, mode, ...callbacks }, new Outbox(new Drafts(1)));
  editor.bench.set({ classes: [{ id: 1 } as LabelClass] });
  editor.start(new AbortController().signal);
  await pass(1000);
  return editor;
}
