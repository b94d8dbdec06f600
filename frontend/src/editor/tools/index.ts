import type { LabelDocument } from "../document/document";
import type { Labeller } from "../labelling/labeller";
import type { ToolName } from "../workbench/preferences";
import { BoxTool } from "./box";
import { BrushTool } from "./brush";
import { ClickTool } from "./click";
import { PolygonTool } from "./polygon";
import { RegionTool } from "./region";
import { SelectTool } from "./select";
import { SplitTool } from "./split";
import type { Tool } from "./tool";

export function createTools(
  labeller: Labeller,
  document: LabelDocument,
): Record<ToolName, Tool> & { polygon: PolygonTool } {
  return {
    select: new SelectTool(labeller),
    box: new BoxTool(labeller),
    click: new ClickTool(labeller),
    polygon: new PolygonTool(labeller, document),
    brush: new BrushTool(labeller, "brush"),
    eraser: new BrushTool(labeller, "eraser"),
    split: new SplitTool(labeller),
    region: new RegionTool(labeller),
    ignore: new BrushTool(labeller, "ignore"),
  };
}

export function usesBrush(tool: ToolName): boolean {
  return tool === "brush" || tool === "eraser" || tool === "ignore";
}
