/** Decides how an image's objects look. */
import type { LabelObject } from "../document/labels";
import type { Position } from "../geometry";
import type { Mask } from "../mask/mask";
import { maskOf } from "../mask/rle";
import { colourOfObject } from "../workbench/colours";
import { colourOf } from "../workbench/workbench";
import { gapsOf } from "../labelling/freePixels";
import type { Labeller } from "../labelling/labeller";
import { usesBrush } from "../tools";
import type { Preview } from "../tools/tool";
import { ghostsToPaint } from "./ghosts";
import type { Guides } from "./guides";
import type { PaintedMask } from "./maskPainter";

/** In CSS pixels. */
const SMALL_ON_SCREEN = 40;
const GAPS = { colour: "#e6007e", opacity: 0.65, outline: 0, edge: "solid", chequered: true } as const;

/** `scale` is the number of CSS pixels to an image pixel, and `ratio` of canvas pixels to a CSS pixel. */
export function masksToPaint(
  labeller: Labeller,
  { painting, ignored }: Preview,
  scale: number,
  ratio: number,
): PaintedMask[] {
  const { bench, visibleObjects, labels } = labeller;
  const { opacity, outlineOnly } = bench.preferences.state;
  const { masksHidden, showsGaps } = bench.state;
  const { selectedId, group } = labeller.state;
  const width = (cssPixels: number) => Math.max(Math.round(cssPixels * ratio), 1);
  const style = (object: LabelObject, mask = maskOf(object.mask!)): PaintedMask => {
    const isGrouped = group.has(object.id);
    const isSelected = isGrouped || object.id === selectedId;
    const isSuggested = object.state === "suggested" && object.id !== painting?.object.id;
    const across = (mask.box[2] - mask.box[0]) * scale;
    const down = (mask.box[3] - mask.box[1]) * scale;
    // A narrow object would vanish under a thick outline.
    const outline = (Math.min(across, down) < SMALL_ON_SCREEN ? 1 : 2) + (isSelected ? 1 : 0);
    const strength = opacity * (isSuggested ? 0.6 : 1);
    return {
      mask,
      colour: colourOfObject(bench, object),
      opacity: outlineOnly ? 0 : isGrouped ? Math.max(strength, 0.8) : strength,
      outline: width(outline),
      // Round a small object there is room for only a few dashes, which look like noise.
      edge: !isSuggested ? "solid" : Math.max(across, down) < 2 * SMALL_ON_SCREEN ? "white" : "dashed",
      // Neither may be overlooked: one is about to be changed, and the other accepted.
      raised: isSelected || isSuggested,
    };
  };
  const masks = visibleObjects
    .filter(({ id, mask }) => mask !== null || id === painting?.object.id)
    .map((object) => (object.id === painting?.object.id ? style(object, painting.mask) : style(object)));
  if (painting && !visibleObjects.some(({ id }) => id === painting.object.id)) {
    masks.push(style(painting.object, painting.mask));
  }
  const grey = (mask: Mask): PaintedMask => ({
    mask,
    colour: "#b8b8b8",
    opacity,
    outline: width(1),
    edge: "solid",
  });
  if (ignored) masks.push(grey(ignored));
  else if (labels.ignore && !masksHidden) masks.unshift(grey(maskOf(labels.ignore)));
  if (showsGaps && !masksHidden) masks.unshift({ mask: gapsOf(labeller), ...GAPS });
  return [...ghostsToPaint(bench, ratio), ...masks];
}

export function drawGuides(
  guides: Guides,
  labeller: Labeller,
  preview: Preview,
  pointer: Position | null,
): void {
  const { classes } = labeller.bench.state;
  const { tool } = labeller.bench.preferences.state;
  const { bench, selected, visibleObjects, labels } = labeller;
  if (!labels.complete && !bench.state.masksHidden)
    for (const region of labels.regions) guides.region(region);
  for (const object of visibleObjects) {
    // Once an object has a mask, its box and points would only clutter the image.
    if (object.mask === null && object !== selected)
      guides.weakLabel(object, labeller.isSelected(object.id) ? "white" : colourOfObject(bench, object));
  }
  if (selected && !usesBrush(tool)) {
    const box = preview.editedBox ?? labeller.selectedBox;
    if (box) guides.box(box, colourOfObject(bench, selected));
    if (box && (tool === "select" || preview.editedBox)) guides.handles(box);
    for (const point of selected.points) guides.point(point);
  }

  const colour = colourOf(classes, labeller.bench.classId);
  if (preview.newBox) guides.box(preview.newBox, colour);
  if (preview.newRegion) guides.region(preview.newRegion);
  if (preview.lasso) guides.path(preview.lasso, true);
  if (preview.cut) guides.path(preview.cut, false);
  if (preview.corners) guides.polygon(preview.corners, pointer, colour);
  if (pointer && usesBrush(tool)) guides.brush(pointer, labeller.brushSize);
  if (pointer && tool === "box" && !preview.newBox && !preview.editedBox)
    guides.crosshair(pointer, labeller.image);
}
