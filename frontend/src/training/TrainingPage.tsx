import { SimpleGrid } from "@mantine/core";

import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { NoWorkerNotice } from "../jobs/NoWorkerNotice";
import { isActive, useJobs } from "../jobs/queries";
import { WorkersSection } from "../jobs/WorkersSection";
import { useCan, useProjectId } from "../projects/queries";
import { LiveModels } from "./LiveModels";
import { NextSteps } from "./NextSteps";
import { Prelabel } from "./Prelabel";
import { Quality } from "./Quality";
import { useModelReport, useModels } from "./queries";
import { Retraining } from "./Retraining";
import { TrainSection } from "./TrainSection";
import { Versions } from "./Versions";
import { WeightsNotice } from "./WeightsNotice";

/** One run can make two versions, and the first is in use long before the run ends. */
const VERSIONS_POLL_MS = 3000;
const REPORT_POLL_MS = 15_000;

export default function TrainingPage() {
  const projectId = useProjectId();
  const isAdmin = useCan("admin");
  const jobs = useJobs(projectId).data ?? [];
  const trainings = jobs.filter(({ kind }) => kind === "train");
  const isTraining = trainings.some(isActive);
  const modelsQuery = useModels(projectId, isTraining && VERSIONS_POLL_MS);
  const report = useModelReport(projectId, isTraining && REPORT_POLL_MS).data;
  const advice = (report?.advice ?? []).filter(({ code }) => !(isTraining && code === "train"));
  return (
    <Page
      title="Training"
      description="A score is how much a model's masks overlap confirmed ones (IoU), out of 100. With no box or click, each missed, false or fused object lowers it too."
    >
      <NoWorkerNotice />
      <WeightsNotice />
      <Loaded query={modelsQuery}>
        {(models) => (
          <>
            <LiveModels models={models} />
            <NextSteps advice={advice} />
            <TrainSection jobs={trainings} canTrain={isAdmin} />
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
        )}
      </Loaded>
    </Page>
  );
}
