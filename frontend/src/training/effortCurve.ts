import type { Schemas } from "../api/client";
import type { Series } from "../components/LineChart";

const BOX_ACTIONS = 2;
/** So that the first few images do not fill the chart. */
const LEAST_IMAGES = 10;

/** A run of images with nothing on them has no cost an object. */
export function actionsAnObject(runs: Schemas["EffortPoint"][]): Series["points"] {
  return runs.flatMap(({ images, objects, actions }) =>
    objects ? [[images, actions / objects] as const] : [],
  );
}

export function effortCurve(runs: Schemas["EffortPoint"][]): Series[] {
  const last = Math.max(runs.at(-1)?.images ?? 0, LEAST_IMAGES);
  return [
    { name: "Your team", points: actionsAnObject(runs) },
    { name: "One box, with no correction", points: [0, last].map((x) => [x, BOX_ACTIONS]), reference: true },
  ];
}
