/** Edits that work out new masks from the present ones. Each is one undo step. */
import { plural } from "../../components/format";
import { areaOf, type LabelObject, newId, withObjects, without } from "../document/labels";
import { editedByHand, retouched } from "../document/provenance";
import { boxesMeet, type Position } from "../geometry";
import { area, contains, intersect, isEmpty, type Mask, subtract, union, unionOf } from "../mask/mask";
import { holes, pieces, withoutSpecks } from "../mask/pieces";
import { encode, maskOf, maskOrEmpty } from "../mask/rle";
import { stroke } from "../mask/shapes";
import { cutApart, shareOut } from "../mask/sharing";
import { freePart, gapsOf } from "./freePixels";
import type { Labeller } from "./labeller";

/** In image pixels. Across a thinner line, pixels would still meet at their corners. */
const CUT_WIDTH = 2;

const pixelsOf = ({ mask }: LabelObject) => maskOrEmpty(mask);

/** Gives the objects new masks, and returns those that then differ. */
function retouch(
  labeller: Labeller,
  objects: readonly LabelObject[],
  shape: (object: LabelObject, i: number) => Mask,
) {
  return objects.flatMap((object, i) => {
    const changed = retouched(object, shape(object, i), labeller.image);
    return changed === object ? [] : changed;
  });
}

/** The first part is still the object. The others are new things, so they are on no track. */
function replaceByParts(labeller: Labeller, object: LabelObject, parts: readonly Mask[]): void {
  const { labels, image } = labeller;
  const made = parts.map((part, i) => {
    const identity = i === 0 ? {} : { id: newId(), track: undefined };
    return editedByHand({ ...object, ...identity, box: null }, part, image);
  });
  labeller.commit({
    ...labels,
    objects: labels.objects.flatMap((other) => (other === object ? made : other)),
  });
  labeller.select(null);
}

/** Cuts one object: the selected one if it can, or else the one that the stroke runs in for longest. */
export function splitAlong(labeller: Labeller, path: readonly Position[]): void {
  const line = unionOf(path.slice(1).map((to, i) => stroke(path[i], to, CUT_WIDTH, labeller.image)));
  const crossed = labeller.editableObjects
    .map((object) => ({ object, length: area(intersect(line, pixelsOf(object))) }))
    .filter(({ length }) => length > 0)
    .map((entry) => (labeller.state.selectedId === entry.object.id ? { ...entry, length: Infinity } : entry))
    .sort((a, b) => b.length - a.length);
  for (const { object } of crossed) {
    const parts = cutApart(pixelsOf(object), line);
    if (parts.length > 1) return replaceByParts(labeller, object, parts);
  }
  labeller.bench.tell("Nothing was split. Draw right across an object, from outside to outside.");
}

/** Makes an object of a piece that is not joined to the rest of its mask. */
export function splitOff(labeller: Labeller, at: Position): void {
  const object = labeller.editableObjects.findLast((other) => contains(pixelsOf(other), at));
  const all = object ? pieces(pixelsOf(object)) : [];
  if (!object || all.length < 2) return labeller.bench.tell("Drag across an object to split it.");
  const piece = all.find((other) => contains(other, at))!;
  replaceByParts(labeller, object, [subtract(pixelsOf(object), piece), piece]);
}

/** The largest takes in the others, and keeps its class and its place. */
export function merge(labeller: Labeller): void {
  const objects = labeller.selection.filter(({ mask, locked }) => mask && !locked);
  if (objects.length < 2 || objects.length < labeller.selection.length)
    return labeller.bench.tell("To merge, select two or more unlocked masks with Shift and a click.");
  const bySize = objects.toSorted((a, b) => areaOf(b) - areaOf(a));
  const first = <T>(field: (object: LabelObject) => T) => bySize.map(field).find(Boolean);
  const joined = editedByHand({ ...bySize[0], mask: null }, unionOf(objects.map(pixelsOf)), labeller.image);
  const merged: LabelObject = {
    ...joined,
    box: null,
    origin: objects.every(({ origin }) => origin === "drawn") ? "drawn" : "corrected",
    model: first(({ model }) => model) ?? null,
    track: first(({ track }) => track),
  };
  const gone = new Set(bySize.slice(1));
  labeller.commit(
    withObjects(
      without(labeller.labels, (object) => gone.has(object)),
      [merged],
    ),
  );
  labeller.select(merged.id);
}

function tidy(labeller: Labeller, flaws: string, shape: (object: LabelObject) => Mask): void {
  const objects = labeller.editableSelection().filter(({ mask }) => mask);
  const changed = retouch(labeller, objects, shape);
  if (changed.length > 0) labeller.commit(withObjects(labeller.labels, changed));
  else if (objects.length > 0) labeller.bench.tell(`There are no ${flaws} in the selection.`);
}

export function removeSpecks(labeller: Labeller): void {
  tidy(labeller, "specks", (object) => withoutSpecks(pixelsOf(object)));
}

/** Another object in a hole is why the hole is there, so its pixels stay its own. */
export function fillHoles(labeller: Labeller): void {
  tidy(labeller, "unlabelled holes", (object) => {
    const enclosed = holes(pixelsOf(object));
    return union(pixelsOf(object), isEmpty(enclosed) ? enclosed : freePart(enclosed, labeller.labels, true));
  });
}

/** Gives each unlabelled pixel to the nearest object that can grow. The person sees the gaps first. */
export function fillGaps(labeller: Labeller): void {
  const { bench } = labeller;
  if (!bench.state.showsGaps) {
    bench.set({ showsGaps: true });
    return bench.tell("These are the gaps. Press Shift+G again to fill them all.");
  }
  const growing = labeller.editableObjects.filter(({ mask }) => mask);
  const gains = shareOut(gapsOf(labeller), growing.map(pixelsOf));
  const changed = retouch(labeller, growing, (object, i) => union(pixelsOf(object), gains[i]));
  if (changed.length === 0) return bench.tell("No gap touches an object that can grow.");
  labeller.commit(withObjects(labeller.labels, changed));
  bench.tell(`${plural(changed.length, "object")} grew into the gaps.`);
}

export function ignoredWith(labeller: Labeller, shape: Mask, erases: boolean): Mask {
  const ignored = maskOrEmpty(labeller.labels.ignore);
  return erases ? subtract(ignored, shape) : union(ignored, labeller.freePart(shape));
}

/** Objects lie on top of ignored pixels, so those that are painted over give theirs up. */
export function paintIgnored(labeller: Labeller, shape: Mask, erases: boolean): void {
  const { labels, image } = labeller;
  const mask = ignoredWith(labeller, shape, erases);
  const ignore = isEmpty(mask) ? null : encode(mask, image);
  const taken = labeller.freePart(shape);
  const under = erases
    ? []
    : labeller.editableObjects.filter(({ mask }) => mask && boxesMeet(maskOf(mask).box, taken.box));
  const trimmed = retouch(labeller, under, (object) => subtract(pixelsOf(object), taken));
  // One that is wholly ignored must not stay behind as its box.
  const changed = trimmed.map((object) => (object.mask ? object : { ...object, box: null }));
  if (changed.length > 0 || ignore?.counts !== labels.ignore?.counts)
    labeller.commit({ ...withObjects(labels, changed), ignore });
}
