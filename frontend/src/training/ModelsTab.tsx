import { SimpleGrid } from "@mantine/core";

import type { Schemas } from "../api/client";
import type { Job } from "../jobs/queries";
import { WorkersSection } from "../jobs/WorkersSection";
import { useCan } from "../projects/queries";
import { LiveModels } from "./LiveModels";
import { Prelabel } from "./Prelabel";
import { Quality } from "./Quality";
import { Retraining } from "./Retraining";
import { TrainSection } from "./TrainSection";
import { Versions } from "./Versions";

interface Props {
  models: Schemas["Models"];
  report: Schemas["Report"] | undefined;
  jobs: Job[];
}

export function ModelsTab({ models, report, jobs }: Props) {
  const isAdmin = useCan("admin");
  return (
    <>
      <LiveModels models={models} />
      <TrainSection jobs={jobs.filter(({ kind }) => kind === "train")} canTrain={isAdmin} />
      {report && <Quality models={models} report={report} />}
      <Versions models={models} />
      {isAdmin && (
        <>
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
            <Prelabel lastJob={jobs.find(({ kind }) => kind === "prelabel")} />
            <Retraining />
          </SimpleGrid>
          <WorkersSection />
        </>
      )}
    </>
  );
}
