import { Camera } from "../canvas/camera";
import { extent } from "../document/labels";
import type { Position } from "../geometry";
import { GalleryWalk } from "../navigation/galleryWalk";
import { Navigator } from "../navigation/navigator";
import { Pager, type PagerOptions } from "../navigation/pager";
import type { Outbox } from "../saving/outbox";
import type { OpenImage } from "../navigation/openImage";
import { OpenSequence } from "../sequence/openSequence";
import type { Tool } from "../tools/tool";
import { keepInStep } from "./keepInStep";
import { loadPreferences, type ToolName } from "../workbench/preferences";
import { Verdicts } from "./verdicts";
import { Windowing } from "./windowing";
import { type Mode, Workbench } from "../workbench/workbench";

export interface EditorOptions extends PagerOptions {
  readonly userId: number;
  readonly mode: Mode;
  readonly followsQueue: boolean;
  readonly galleryFilters: URLSearchParams;
}

/** A person's sitting with one project. It joins the parts, and holds what needs several of them. */
export class Editor {
  readonly bench: Workbench;
  readonly navigator: Navigator;
  readonly pager: Pager;
  readonly verdicts: Verdicts;
  readonly windowing: Windowing;
  readonly camera = new Camera();
  /** Where the pointer is on the canvas, if it is there. */
  cursor: Position | undefined;
  /** What the open image is a frame of. It changes together with the pager's state. */
  sequence: OpenSequence | null = null;

  constructor(
    readonly options: EditorOptions,
    readonly outbox: Outbox,
  ) {
    const { userId, projectId, mode, followsQueue, galleryFilters } = options;
    this.bench = new Workbench(loadPreferences(userId, projectId), mode, this.camera);
    const gallery = new GalleryWalk(galleryFilters);
    this.navigator = new Navigator(projectId, gallery, this.outbox, this.bench, followsQueue);
    this.pager = new Pager(options, this.navigator, this.outbox, this.bench, this.camera);
    this.windowing = new Windowing(this.pager, this.bench);
    this.verdicts = new Verdicts(this.pager, this.bench, options.onCountsChanged, () => this.sequence);
    this.pager.subscribe(() => this.followSequence(this.openImage));
  }

  get openImage(): OpenImage | null {
    return this.pager.state.openImage;
  }

  /** There is none until there is an image to draw on and a class to draw. */
  get tool(): Tool | undefined {
    return this.bench.classId === undefined
      ? undefined
      : this.openImage?.tools[this.bench.preferences.state.tool];
  }

  /** The sitting lasts until the signal is aborted. */
  start(signal: AbortSignal): void {
    const { bench, options, outbox, pager } = this;
    keepInStep(pager, signal);
    const stopListening = outbox.onSaved(({ orphaned }) => {
      options.onCountsChanged();
      if (orphaned.length === 0) return;
      options.onClassesChanged();
      bench.tell(
        "A class was deleted meanwhile. Its objects are saved: give them another class, or restore it from the trash.",
      );
    });
    signal.addEventListener("abort", () => {
      stopListening();
      pager.close();
      this.followSequence(null);
      outbox.trim(0);
    });
    void pager.open();
  }

  /** Tells of every change that may show on the canvas. */
  onVisibleChange(listener: () => void): () => void {
    let watching: (() => void)[] = [];
    const watch = () => {
      for (const stop of watching) stop();
      const { bench, camera, pager, openImage } = this;
      const stores = [
        camera,
        bench,
        bench.preferences,
        this.windowing,
        openImage?.document,
        openImage?.labeller,
        openImage?.tools.polygon,
      ];
      watching = [pager.subscribe(watch), ...stores.flatMap((store) => store?.subscribe(listener) ?? [])];
      listener();
    };
    watch();
    return () => watching.forEach((stop) => stop());
  }

  pickTool(tool: ToolName): void {
    if (tool !== this.bench.preferences.state.tool) this.openImage?.settleGesture();
    this.windowing.setOpen(false);
    this.bench.preferences.set({ tool });
  }

  setMode(mode: Mode): void {
    const { bench, navigator, pager, openImage } = this;
    const changesQueue = !openImage || (mode === "review") !== (bench.state.mode === "review");
    openImage?.settleGesture();
    openImage?.labeller.select(null);
    bench.set({ mode });
    if (mode === "quick" && bench.preferences.state.tool !== "click") this.pickTool("box");
    if (changesQueue && navigator.state.followsQueue) void pager.changeQueue();
    else pager.lookAhead();
  }

  /** Takes back the last thing that the person did, which on an untouched image is the verdict that led to it. */
  undo(): void {
    const openImage = this.pager.steadyImage;
    if (openImage?.tools.polygon.canReopen) {
      this.pickTool("polygon");
      return openImage.tools.polygon.reopen();
    }
    const isTouched = openImage && (openImage.isEdited() || openImage.document.state.future.length > 0);
    if (this.verdicts.undoable && !isTouched) void this.verdicts.undo();
    else openImage?.document.undo();
  }

  /** What Enter does: it ends the gesture, the object or, in a quick pass, the image. */
  confirm(): void {
    const { tool } = this;
    const labeller = this.openImage?.labeller;
    if (!labeller || this.pager.isTurning) return;
    if (tool?.isBusy) return tool.finish?.();
    if (labeller.isQuickPass) return this.verdicts.finish(false);
    labeller.confirm();
    if (labeller.selected) this.camera.reveal(extent(labeller.selected));
  }

  private followSequence(openImage: OpenImage | null): void {
    const id = openImage?.image.sequence_id ?? undefined;
    if (id !== this.sequence?.id) {
      this.sequence?.close();
      this.sequence = id === undefined ? null : new OpenSequence(id, this.pager, this.bench, this.outbox);
    }
    if (openImage) this.sequence?.follow(openImage);
  }
}
