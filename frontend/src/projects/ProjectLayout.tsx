import { Button, Divider, Loader, NavLink } from "@mantine/core";
import {
  ArrowDownUp,
  ChartLine,
  House,
  Images,
  type LucideIcon,
  PenTool,
  Settings,
  Sparkles,
  Tags,
  Trash2,
  Users,
} from "lucide-react";
import { Fragment } from "react";
import { Link, Outlet, NavLink as RouterNavLink, useMatch } from "react-router";

import { ApiError } from "../api/errors";
import { Loaded } from "../components/Loaded";
import { Importer } from "../exchange/Importer";
import { isActive, type Job, useJobs, useRefreshAfterJobs } from "../jobs/queries";
import { NotAllowed, NotFound } from "../shell/Problems";
import { Shell } from "../shell/Shell";
import { covers, type Role, ROLES } from "../team/roles";
import { type Project, useProject, useProjectId } from "./queries";

interface Place {
  path: string;
  label: string;
  icon: LucideIcon;
  /** The least role that may see it. */
  role: Role;
  jobs?: Job["kind"][];
  startsGroup?: boolean;
}

const PLACES: Place[] = [
  { path: "", label: "Overview", icon: House, role: "annotator" },
  { path: "images", label: "Images", icon: Images, role: "annotator" },
  { path: "classes", label: "Classes", icon: Tags, role: "annotator" },
  { path: "training", label: "Training", icon: Sparkles, role: "reviewer", jobs: ["train", "prelabel"] },
  { path: "dashboard", label: "Dashboard", icon: ChartLine, role: "annotator" },
  {
    path: "transfers",
    label: "Import and export",
    icon: ArrowDownUp,
    role: "reviewer",
    jobs: ["import", "export"],
  },
  { path: "team", label: "Team", icon: Users, role: "annotator", startsGroup: true },
  { path: "trash", label: "Trash", icon: Trash2, role: "admin" },
  { path: "settings", label: "Settings", icon: Settings, role: "admin" },
];

function Navigation({ project }: { project: Project }) {
  const jobs = useJobs(project.id).data;
  useRefreshAfterJobs(jobs);
  const isBusy = (place: Place) =>
    jobs?.some((job) => isActive(job) && !job.outOfTouch && place.jobs?.includes(job.kind));
  return (
    <>
      {project.counts.images > 0 && (
        <Button component={Link} to="label" leftSection={<PenTool size={16} />} mb="xs">
          Label
        </Button>
      )}
      {PLACES.filter(({ role }) => covers(project.role, role)).map((place) => (
        <Fragment key={place.path}>
          {place.startsGroup && <Divider my="xs" />}
          <NavLink
            component={RouterNavLink}
            to={place.path}
            end
            label={place.label}
            leftSection={<place.icon size={18} />}
            rightSection={isBusy(place) && <Loader size={12} aria-hidden />}
          />
        </Fragment>
      ))}
    </>
  );
}

function Content({ project }: { project: Project }) {
  const path = useMatch("/projects/:projectId/:place")?.params.place;
  const needed = PLACES.find((place) => place.path === path)?.role ?? "annotator";
  return (
    <Importer key={project.id} projectId={project.id} allowed={covers(project.role, "reviewer")}>
      {covers(project.role, needed) ? (
        <Outlet context={project} />
      ) : (
        <NotAllowed who={`this project's ${ROLES[needed].label.toLowerCase()}s`} />
      )}
    </Importer>
  );
}

export default function ProjectLayout() {
  const query = useProject(useProjectId());
  const gone = query.error instanceof ApiError && [404, 422].includes(query.error.status);
  const project = gone ? undefined : query.data;
  return (
    <Shell place={project?.name} navigation={project && <Navigation project={project} />}>
      {gone ? <NotFound /> : <Loaded query={query}>{(loaded) => <Content project={loaded} />}</Loaded>}
    </Shell>
  );
}
