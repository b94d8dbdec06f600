import { Figures } from "../components/Figures";
import { LineChart } from "../components/LineChart";
import { Section } from "../components/Page";
import { useProjectId } from "../projects/queries";
import { actionsAnObject, effortCurve } from "./effortCurve";
import { useLearningEffort } from "./queries";

export function Effort() {
  const runs = useLearningEffort(useProjectId()).data ?? [];
  const total = (name: "kept_offers" | "dismissed_offers") => runs.reduce((sum, run) => sum + run[name], 0);
  return (
    <Section
      title="Actions an object"
      description="What finished images cost while learning was on. A box counts 2, a click or a dismissal 1, an outline by hand 10, and an accepted offer nothing."
    >
      <Figures
        figures={[
          ["On the latest images", actionsAnObject(runs).at(-1)?.[1].toFixed(1) ?? "–"],
          ["Offers kept", total("kept_offers")],
          ["Offers dismissed", total("dismissed_offers")],
        ]}
      />
      <LineChart
        label="Actions an object against the number of finished images"
        xTitle="Finished images"
        series={effortCurve(runs)}
        fromZero
      />
    </Section>
  );
}
