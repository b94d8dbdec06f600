/** Asks a model for objects that nobody has pointed at. */
import { NO_FILTER, passes } from "../document/filter";
import { extent, isGuess, type LabelObject, type Labels, newObject, without } from "../document/labels";
import { isMostlyInside, markSameThing } from "../document/overlap";
import { suggested } from "../document/provenance";
import { boxesMeet } from "../geometry";
import { maskOf, maskOrEmpty } from "../mask/rle";
import { rectangle } from "../mask/shapes";
import { findLookAlikes, predict } from "../server";
import type { Labeller } from "./labeller";
import { likenessOf } from "./likeness";

/** Look-alikes are fetched down to this score, so that the filter can let more in without asking again. */
const LEAST_LIKENESS = 0.1;
const COMPLETE = "This image is complete, so no suggestions were added.";

/** Guesses for the finds that are not marked already, ignored, or in a finished region. */
function newAmong(
  { model, objects }: Awaited<ReturnType<typeof predict>>,
  labels: Labels,
  { prompter }: Labeller,
): LabelObject[] {
  const masks = [labels.ignore, ...labels.objects.map(({ mask }) => mask)].map(maskOrEmpty);
  const settled = [...masks, ...labels.regions.map(rectangle)];
  return objects.flatMap(({ class_id, mask: found, score }) => {
    const pixels = maskOf(found);
    const mask = settled.some((other) => isMostlyInside(pixels, other)) ? null : prompter.freePart(found);
    return class_id === null || !mask ? [] : suggested(newObject(class_id), { mask, model, score });
  });
}

function isAmong(object: LabelObject, others: readonly LabelObject[]): boolean {
  return others.some((other) => markSameThing(object, other));
}

/** Replaces the earlier guesses with the automatic model's. */
export function findAll(labeller: Labeller): Promise<void> {
  const { document, bench, prompter } = labeller;
  return prompter.searching(async () => {
    const reply = await predict({ imageId: prompter.imageId, model: bench.state.model });
    if (document.labels.complete) return bench.tell(COMPLETE);
    const kept = without(document.labels, isGuess);
    const found = newAmong(reply, kept, labeller);
    if (found.length === 0) return bench.tell("The model found nothing more in this image.");
    document.commit({ ...kept, objects: [...kept.objects, ...found] });
    document.set({ filter: NO_FILTER });
  });
}

/** Offers what looks like the examples, in place of the earlier offers of their class in that part of the image. */
export async function findTheRest(labeller: Labeller): Promise<void> {
  const { document, bench, prompter } = labeller;
  if (prompter.state.isSearching) return;
  if (bench.state.mode !== "label" || document.labels.complete)
    return bench.tell("Look-alikes are found on unfinished images, in Label mode.");
  const likeness = likenessOf(labeller, labeller.dismissed);
  if (!likeness) return bench.tell("Mark one to three objects of this class first. L then finds the rest.");
  const { classId, examples, dismissed, view } = likeness;
  const [like, unlike] = [examples, dismissed].map((objects) => objects.map(extent));
  const isOutdated = (object: LabelObject) =>
    document.isOffer(object) &&
    object.class_id === classId &&
    !examples.includes(object) &&
    (view === null || boxesMeet(extent(object), view));
  // The next click is about the finds, and must not correct the last example.
  labeller.select(null);

  await prompter.searching(async () => {
    const reply = await findLookAlikes({
      imageId: prompter.imageId,
      like,
      unlike,
      view,
      threshold: LEAST_LIKENESS,
    });
    if (document.labels.complete) return bench.tell(COMPLETE);
    // A score that the person has chosen stays.
    const filter = { ...document.state.filter };
    filter.leastScore ||= reply.default_threshold ?? 0;
    const isShown = (object: LabelObject) => passes(object, filter);
    const kept = without(document.labels, isOutdated);
    const objects = reply.objects.slice(like.length).map((each) => ({ ...each, class_id: classId }));
    // A find may lie inside an object of another class, as a nucleus does in its cell.
    const finds = newAmong({ ...reply, objects }, { ...kept, objects: [] }, labeller);
    // A guess that is out of sight, such as a weak find of another class, gives way to one that shows.
    const [all, shown] = [kept.objects, kept.objects.filter(isShown)].map((each) => [...each, ...dismissed]);
    const found = finds.filter((find) => !isAmong(find, isShown(find) ? shown : all));
    if (found.length === 0)
      return bench.tell("Nothing more looks like that. Mark another example, and try again.");
    document.set({ filter });
    document.commitWithOffers(
      without(kept, (object) => !isShown(object) && isAmong(object, found)),
      found,
    );
    if (!found.some(isShown))
      bench.tell("Nothing looks much like that. Lower the score in the side panel to see weaker finds.");
  });
}
