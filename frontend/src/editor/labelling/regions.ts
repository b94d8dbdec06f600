/** A finished region is a rectangle in which every object is marked. */
import { plural } from "../../components/format";
import { passes } from "../document/filter";
import { extent, type LabelObject, withObjects, without } from "../document/labels";
import { confirmed } from "../document/provenance";
import { type Box, boxesMeet } from "../geometry";
import { intersect, isEmpty } from "../mask/mask";
import { maskOf } from "../mask/rle";
import { rectangle } from "../mask/shapes";
import type { Labeller } from "./labeller";

/** The server's limit. */
const MOST_REGIONS = 200;

/** As finishing the image does, it accepts the suggestions there, which would otherwise be taught as background. */
export function finishRegion(labeller: Labeller, region: Box): void {
  const { bench, labels } = labeller;
  if (labels.complete) return bench.tell("The whole image is finished already.");
  if (labels.regions.length >= MOST_REGIONS)
    return bench.tell(
      `An image can have ${MOST_REGIONS} finished regions. Reopen some, and draw one round them.`,
    );
  const inside = rectangle(region);
  const reachesIn = (object: LabelObject) =>
    boxesMeet(extent(object), region) && !(object.mask && isEmpty(intersect(maskOf(object.mask), inside)));
  const objects = labeller.objects.filter(reachesIn);
  if (!labeller.readyToAccept(objects, "draw the region again")) return;
  const accepted = objects.filter(({ state }) => state === "suggested").map(confirmed);
  const regions = [...labels.regions.filter((other) => String(other) !== String(region)), region];
  const kept = without(
    labels,
    (object) => !passes(object, labeller.document.state.filter) && reachesIn(object),
  );
  labeller.commit({ ...withObjects(kept, accepted), regions });
  if (accepted.length > 0) bench.tell(`${plural(accepted.length, "suggestion")} in the region accepted.`);
}

export function reopenRegion(labeller: Labeller, region: Box): void {
  const { labels } = labeller;
  labeller.commit({ ...labels, regions: labels.regions.filter((other) => other !== region) });
}
