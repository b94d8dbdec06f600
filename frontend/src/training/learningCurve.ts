import type { Schemas } from "../api/client";
import type { Series } from "../components/LineChart";

type LearningPoint = Schemas["LearningPoint"];

const methodOf = ({ version }: LearningPoint) => version.slice(0, version.lastIndexOf("-"));

/** One point a number of masks: that of the newest version, which the server lists last. */
function line(points: LearningPoint[], score: "iou" | "stock_iou"): Series["points"] {
  const scored = points.flatMap(({ masks, [score]: iou }) =>
    iou === null ? [] : [[masks, 100 * iou] as const],
  );
  return [...new Map(scored)];
}

/** A line a method, since a step from one method to another says nothing about masks. `points` are of one slot. */
export function learningCurve(points: LearningPoint[]): Series[] {
  const lines: Series[] = [...new Set(points.map(methodOf))].map((method) => ({
    name: `Your ${method} models`,
    points: line(
      points.filter((point) => methodOf(point) === method),
      "iou",
    ),
  }));
  const stock = line(points, "stock_iou");
  return stock.length > 0 ? [...lines, { name: "Stock SAM", points: stock, reference: true }] : lines;
}
