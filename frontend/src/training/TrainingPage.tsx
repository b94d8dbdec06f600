import { Stack, Tabs } from "@mantine/core";
import { useSearchParams } from "react-router";

import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { NoWorkerNotice } from "../jobs/NoWorkerNotice";
import { isActive, useJobs } from "../jobs/queries";
import { useProjectId } from "../projects/queries";
import { CurrentFinds } from "./CurrentFinds";
import { Effort } from "./Effort";
import { LearningSection } from "./LearningSection";
import { ModelsTab } from "./ModelsTab";
import { NextSteps } from "./NextSteps";
import { OddLabels } from "./OddLabels";
import { useModelReport, useModels } from "./queries";
import { WeightsNotice } from "./WeightsNotice";

const VERSIONS_POLL_MS = 4000;
const REPORT_POLL_MS = 30_000;

export default function TrainingPage() {
  const projectId = useProjectId();
  const [search, setSearch] = useSearchParams();
  const jobs = useJobs(projectId).data ?? [];
  const isTraining = jobs.some((job) => job.kind === "train" && isActive(job));
  const modelsQuery = useModels(projectId, VERSIONS_POLL_MS);
  const report = useModelReport(projectId, REPORT_POLL_MS).data;
  const advice = (report?.advice ?? []).filter(({ code }) => !(isTraining && code === "train"));
  return (
    <Page title="Training">
      <NoWorkerNotice />
      <WeightsNotice />
      <OddLabels advice={advice} />
      <Loaded query={modelsQuery}>
        {(models) => (
          <Tabs
            keepMounted={false}
            value={search.get("tab") === "models" ? "models" : "learning"}
            onChange={(tab) => setSearch(tab === "models" ? { tab } : {}, { replace: true })}
          >
            <Tabs.List mb="lg">
              <Tabs.Tab value="learning">Progress</Tabs.Tab>
              <Tabs.Tab value="models">Models and training runs</Tabs.Tab>
            </Tabs.List>
            <Tabs.Panel value="learning">
              <Stack gap="lg">
                <LearningSection live={models.live} advice={advice} />
                <Effort />
                {models.live.automatic !== null && <CurrentFinds live={models.live.automatic} />}
                <NextSteps advice={advice.filter(({ code }) => code !== "learn")} />
              </Stack>
            </Tabs.Panel>
            <Tabs.Panel value="models">
              <Stack gap="lg">
                <ModelsTab models={models} report={report} jobs={jobs} />
              </Stack>
            </Tabs.Panel>
          </Tabs>
        )}
      </Loaded>
    </Page>
  );
}
