/** Decides how an image's objects look. */
import type { LabelObject } from "../document/labels";
import type { Position } from "../geometry";
import { maskOf } from "../mask/rle";
import { colourOf } from "../workbench/workbench";
import type { Labeller } from "../labelling/labeller";
import { usesBrush } from "../tools";
import type { Preview } from "../tools/tool";
import type { Guides } from "./guides";
import type { PaintedMask } from "./maskPainter";

const SMALL_ON_SCREEN = 40;

/** `scale` is the number of CSS pixels to an image pixel, and `ratio` of canvas pixels to a CSS pixel. */
export function masksToPaint(
  labeller: Labeller,
  { painting }: Preview,
  scale: number,
  ratio: number,
): PaintedMask[] {
  const { opacity, outlineOnly } = labeller.bench.preferences.state;
  const { classes, masksHidden } = labeller.bench.state;
  const style = (object: LabelObject, mask = maskOf(object.mask!)): PaintedMask => {
    const isSelected = object.id === labeller.state.selectedId;
    const dashed = object.state === "suggested" && object.id !== painting?.object.id;
    // A small object would vanish under a thick outline.
    const isSmall = Math.min(mask.box[2] - mask.box[0], mask.box[3] - mask.box[1]) * scale < SMALL_ON_SCREEN;
    const outline = (isSmall ? 1 : 2) + (isSelected ? 1 : 0);
    return {
      mask,
      colour: colourOf(classes, object.class_id),
      opacity: outlineOnly ? 0 : opacity * (dashed ? 0.6 : 1),
      outline: Math.max(Math.round(outline * ratio), 1),
      dashed,
    };
  };
  const masks = labeller.visibleObjects
    .filter(({ id, mask }) => mask !== null || id === painting?.object.id)
    .map((object) => (object.id === painting?.object.id ? style(object, painting.mask) : style(object)));
  const { ignore } = labeller.labels;
  if (ignore && !masksHidden) {
    masks.unshift({ mask: maskOf(ignore), colour: "#808080", opacity, outline: 0, dashed: false });
  }
  if (painting && !labeller.visibleObjects.some(({ id }) => id === painting.object.id)) {
    masks.push(style(painting.object, painting.mask));
  }
  return masks;
}

export function drawGuides(
  guides: Guides,
  labeller: Labeller,
  preview: Preview,
  pointer: Position | null,
): void {
  const { classes } = labeller.bench.state;
  const { tool } = labeller.bench.preferences.state;
  const { selected, visibleObjects } = labeller;
  for (const object of visibleObjects) {
    // Once an object has a mask, its box and points would only clutter the image.
    if (object.mask === null && object !== selected)
      guides.weakLabel(object, colourOf(classes, object.class_id));
  }
  if (selected && !usesBrush(tool)) {
    const box = preview.editedBox ?? labeller.selectedBox;
    if (box) guides.box(box, colourOf(classes, selected.class_id));
    if (box && (tool === "select" || preview.editedBox)) guides.handles(box);
    for (const point of selected.points) guides.point(point);
  }

  const colour = colourOf(classes, labeller.bench.classId);
  if (preview.newBox) guides.box(preview.newBox, colour);
  if (preview.corners) guides.polygon(preview.corners, pointer, colour);
  if (pointer && usesBrush(tool)) guides.brush(pointer, labeller.brushSize);
  if (pointer && tool === "box" && !preview.newBox && !preview.editedBox)
    guides.crosshair(pointer, labeller.image);
}
