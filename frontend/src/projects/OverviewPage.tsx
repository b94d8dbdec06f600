import { Button, Card, Group, SimpleGrid, Text, ThemeIcon } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import {
  ClipboardCheck,
  Images,
  type LucideIcon,
  PenTool,
  ScanSearch,
  Undo2,
  Upload,
  Zap,
} from "lucide-react";
import { Link } from "react-router";

import { api, unwrap } from "../api/client";
import { useMe } from "../auth/session";
import { Empty } from "../components/Empty";
import { plural } from "../components/format";
import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { DropZone } from "../exchange/DropZone";
import { useOpenImport } from "../exchange/Importer";
import { NoWorkerNotice } from "../jobs/NoWorkerNotice";
import { LiveModels } from "../training/LiveModels";
import { NextSteps } from "../training/NextSteps";
import { OddLabels } from "../training/OddLabels";
import { useModelReport, useModels } from "../training/queries";
import { WeightsNotice } from "../training/WeightsNotice";
import classes from "./cards.module.css";
import { FirstSteps } from "./FirstSteps";
import { ProgressSection } from "./Progress";
import { useCan, useClasses, useOpenProject } from "./queries";

/** The first model comes by itself, and ends the first steps. */
const MODELS_POLL_MS = 10_000;

function Way({
  to,
  icon: Icon,
  title,
  children,
}: {
  to: string;
  icon: LucideIcon;
  title: string;
  children: string;
}) {
  return (
    <Card component={Link} to={to} withBorder className={classes.card}>
      <Group wrap="nowrap" align="flex-start" gap="sm">
        <ThemeIcon variant="light" size={38}>
          <Icon size={19} />
        </ThemeIcon>
        <div>
          <Text fw={600}>{title}</Text>
          <Text size="sm" c="dimmed">
            {children}
          </Text>
        </div>
      </Group>
    </Card>
  );
}

/** Only the person's own: another's is not theirs to put right. */
function SentBack() {
  const { id: project_id, counts } = useOpenProject();
  const assignee_id = useMe().id;
  const params = { path: { project_id }, query: { state: "rejected", assignee_id } } as const;
  const total = useQuery({
    queryKey: ["sent-back", project_id, counts.rejected],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/images/count", { params })),
  }).data?.total;
  if (!total) return null;
  return (
    <Way to={`images?state=rejected&assignee_id=${assignee_id}`} icon={Undo2} title="Sent back">
      {`${plural(total, "image")} for you to put right.`}
    </Way>
  );
}

function Work() {
  const project = useOpenProject();
  const { complete, disputed } = project.counts;
  const isReviewer = useCan("reviewer");
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
        <Way to="label" icon={PenTool} title="Label">
          Make and confirm masks, the most useful image first.
        </Way>
        <Way to="label?mode=quick" icon={Zap} title="Quick pass">
          One box or click an object. The model learns from these too.
        </Way>
        {isReviewer && complete > 0 && (
          <Way
            to="label?mode=review"
            icon={ClipboardCheck}
            title="Review"
          >{`${plural(complete, "finished image")} to accept, fix or send back.`}</Way>
        )}
        {project.counts.rejected > 0 && <SentBack />}
        {disputed > 0 && (
          <Way
            to="images?show=second-look"
            icon={ScanSearch}
            title="Second look"
          >{`The model disputes the masks of ${plural(disputed, "image")}.`}</Way>
        )}
      </SimpleGrid>
      <ProgressSection project={project} />
    </>
  );
}

function ReviewerOverview() {
  const project = useOpenProject();
  const isAdmin = useCan("admin");
  const openImport = useOpenImport();
  const labelClasses = useClasses(project.id);
  const advice = useModelReport(project.id).data?.advice ?? [];
  return (
    <Loaded query={useModels(project.id, MODELS_POLL_MS)}>
      {(models) => {
        const trained = models.versions.length > 0;
        const guided = isAdmin && !trained;
        return (
          <>
            <OddLabels advice={advice} />
            {guided && (
              <Loaded query={labelClasses}>
                {(loaded) => <FirstSteps classes={loaded} advice={advice} />}
              </Loaded>
            )}
            {project.counts.images > 0 ? <Work /> : !guided && <DropZone onChoose={openImport} />}
            {trained && <LiveModels models={models} />}
            {trained && <NextSteps advice={advice} />}
          </>
        );
      }}
    </Loaded>
  );
}

export default function OverviewPage() {
  const { name, description, counts } = useOpenProject();
  const isReviewer = useCan("reviewer");
  const openImport = useOpenImport();
  const addImages = (
    <Button variant="default" leftSection={<Upload size={16} />} onClick={() => openImport()}>
      Add images
    </Button>
  );
  return (
    <Page title={name} description={description} actions={isReviewer && counts.images > 0 && addImages}>
      {isReviewer && <NoWorkerNotice />}
      <WeightsNotice />
      {isReviewer && <ReviewerOverview />}
      {!isReviewer && counts.images > 0 && <Work />}
      {!isReviewer && counts.images === 0 && (
        <Empty icon={Images} title="Nothing to label yet">
          A reviewer or an admin of this project adds the images.
        </Empty>
      )}
    </Page>
  );
}
