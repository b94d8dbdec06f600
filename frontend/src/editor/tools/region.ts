import { boxBetween, boxContains } from "../geometry";
import { finishRegion, reopenRegion } from "../labelling/regions";
import type { Pointer } from "../pointer";
import { DragTool } from "./dragTool";
import type { Preview } from "./tool";

/** A drag finishes a region, and a negative click reopens one. */
export class RegionTool extends DragTool {
  protected click({ at, negative }: Pointer): void {
    const region = negative && this.labeller.labels.regions.findLast((box) => boxContains(box, at));
    if (region) reopenRegion(this.labeller, region);
  }

  protected dragged(start: Pointer, { at }: Pointer): Preview {
    return { newRegion: boxBetween(start.at, at, this.labeller.image) };
  }

  protected dropped({ newRegion }: Preview): void {
    if (newRegion) finishRegion(this.labeller, newRegion);
  }

  cursor(): string {
    return "crosshair";
  }
}
