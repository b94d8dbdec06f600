import type { LabelObject } from "../document/labels";
import type { Position } from "../geometry";
import { EMPTY_MASK, type Mask, union } from "../mask/mask";
import { stroke } from "../mask/shapes";
import type { Labeller } from "../labelling/labeller";
import { ignoredWith, paintIgnored } from "../labelling/reshaping";
import type { Pointer } from "../pointer";
import type { Preview, Tool } from "./tool";

interface Stroke {
  readonly erases: boolean;
  /** An eraser with nothing selected has none until it meets an object. */
  readonly target: LabelObject | "ignored" | undefined;
  readonly covered: Mask;
  readonly last: Position;
}

/** The brush and the eraser work on the selected object; with none, the brush starts one. A third paints ignored pixels. */
export class BrushTool implements Tool {
  private stroke: Stroke | null = null;

  constructor(
    private readonly labeller: Labeller,
    private readonly kind: "brush" | "eraser" | "ignore",
  ) {}

  get preview(): Preview {
    if (!this.stroke?.target) return {};
    const { target, covered, erases } = this.stroke;
    if (target === "ignored") return { ignored: ignoredWith(this.labeller, covered, erases) };
    return { painting: { object: target, mask: this.labeller.painted(target, covered, erases) } };
  }

  get isBusy(): boolean {
    return this.stroke !== null;
  }

  down(pointer: Pointer): void {
    const { labeller, kind } = this;
    const erases = kind === "eraser" || pointer.negative;
    const target =
      kind === "ignore" ? "ignored" : (labeller.selected ?? (erases ? undefined : labeller.blankObject()));
    this.stroke = { erases, target, covered: EMPTY_MASK, last: pointer.at };
    this.drag(pointer);
  }

  drag({ at }: Pointer): void {
    if (!this.stroke) return;
    const { labeller } = this;
    const { erases, target, covered, last } = this.stroke;
    const step = stroke(last, at, labeller.brushSize, labeller.image);
    this.stroke = {
      erases,
      target: target ?? labeller.objectTouching(step),
      covered: union(covered, step),
      last: at,
    };
  }

  up(pointer: Pointer): void {
    this.drag(pointer);
    if (!this.stroke) return;
    const { target, covered, erases } = this.stroke;
    this.stroke = null;
    if (target === "ignored") paintIgnored(this.labeller, covered, erases);
    else if (target) this.labeller.paint(target, covered, erases);
  }

  cancel(): void {
    this.stroke = null;
  }

  cursor(): string {
    return "crosshair";
  }
}
