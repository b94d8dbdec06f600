import { Camera } from "../canvas/camera";
import { extent } from "../document/labels";
import type { Position } from "../geometry";
import { listenToKeys } from "../input/keyboard";
import { GalleryWalk } from "../navigation/galleryWalk";
import { Navigator } from "../navigation/navigator";
import { Pager } from "../navigation/pager";
import { Drafts } from "../saving/drafts";
import { Outbox } from "../saving/outbox";
import type { Sheet } from "../sheet/sheet";
import type { ToolName } from "../tools";
import type { Tool } from "../tools/tool";
import { keepInStep } from "./keepInStep";
import { loadPreferences } from "./preferences";
import { saveNotices } from "./saveNotices";
import { finish } from "./verdicts";
import { type Mode, Workbench } from "./workbench";

export interface EditorOptions {
  readonly userId: number;
  readonly projectId: number;
  /** Null asks the queue. */
  readonly imageId: number | null;
  readonly mode: Mode;
  readonly followsQueue: boolean;
  readonly galleryFilters: URLSearchParams;
  readonly onClassesChanged: () => void;
  readonly onCountsChanged: () => void;
}

/** A person's sitting with one project. It joins the parts, and holds what needs several of them. */
export class Editor {
  readonly bench: Workbench;
  readonly outbox: Outbox;
  readonly navigator: Navigator;
  readonly pager: Pager;
  readonly camera = new Camera();
  /** Where the pointer is on the canvas, if it is there. */
  cursor: Position | undefined;

  constructor(readonly options: EditorOptions) {
    const { userId, projectId, mode, followsQueue, galleryFilters } = options;
    this.bench = new Workbench(loadPreferences(userId, projectId), mode);
    this.outbox = new Outbox(new Drafts(userId), (imageId) => saveNotices(this, imageId));
    const gallery = new GalleryWalk(galleryFilters);
    this.navigator = new Navigator(projectId, gallery, this.outbox, this.bench, followsQueue);
    this.pager = new Pager(options, this.navigator, this.outbox, this.bench, this.camera);
  }

  get sheet(): Sheet | null {
    return this.pager.state.sheet;
  }

  /** There is none until there is an image to draw on and a class to draw. */
  get tool(): Tool | undefined {
    return this.bench.classId === undefined
      ? undefined
      : this.sheet?.tools[this.bench.preferences.state.tool];
  }

  /** Returns the function that ends the sitting. */
  start(): () => void {
    const { outbox, pager } = this;
    const sitting = new AbortController();
    listenToKeys(this, sitting.signal);
    keepInStep(this, sitting.signal);
    void pager.open().then(() => outbox.sendDrafts(sitting.signal));
    return () => {
      pager.close();
      sitting.abort();
      outbox.close();
    };
  }

  /** Tells of every change that may show on the canvas. */
  onVisibleChange(listener: () => void): () => void {
    let watching: (() => void)[] = [];
    const watch = () => {
      for (const stop of watching) stop();
      const { bench, camera, pager, sheet } = this;
      const stores = [
        camera,
        bench,
        bench.preferences,
        sheet?.document,
        sheet?.labeller,
        sheet?.tools.polygon,
      ];
      watching = [pager.subscribe(watch), ...stores.flatMap((store) => store?.subscribe(listener) ?? [])];
      listener();
    };
    watch();
    return () => watching.forEach((stop) => stop());
  }

  pickTool(tool: ToolName): void {
    if (tool !== this.bench.preferences.state.tool) this.sheet?.settleGesture();
    this.bench.preferences.set({ tool });
  }

  setMode(mode: Mode): void {
    const { bench, navigator, pager, sheet } = this;
    const changesQueue = (mode === "review") !== (bench.state.mode === "review");
    sheet?.settleGesture();
    sheet?.labeller.select(null);
    bench.set({ mode });
    if (mode === "quick" && bench.preferences.state.tool !== "click") this.pickTool("box");
    if (changesQueue && navigator.state.followsQueue) void pager.changeQueue();
    else pager.lookAhead();
  }

  undo(): void {
    const { sheet } = this;
    if (!sheet?.tools.polygon.canReopen) return sheet?.document.undo();
    this.pickTool("polygon");
    sheet.tools.polygon.reopen();
  }

  /** What Enter does: it ends the gesture, the object or, in a quick pass, the image. */
  confirm(): void {
    const { tool } = this;
    const labeller = this.sheet?.labeller;
    if (!labeller) return;
    if (tool?.isBusy) return tool.finish?.();
    if (labeller.isQuickPass) return finish(this, false);
    labeller.confirm();
    if (labeller.selected) this.camera.reveal(extent(labeller.selected));
  }
}
