import type { ComponentType } from "react";
import type { RouteObject } from "react-router";

import { SignedIn } from "./auth/SignedIn";
import { Waiting } from "./components/Loaded";
import { OutboxProvider } from "./editor/ui/OutboxProvider";
import { Crashed, NotFound, SiteAdminsOnly } from "./shell/Problems";
import { Shell } from "./shell/Shell";

/** Each page's code is fetched when it is first opened. */
function page(
  path: string,
  load: () => Promise<{ default: ComponentType }>,
  children?: RouteObject[],
): RouteObject {
  return { path, children, lazy: async () => ({ Component: (await load()).default }) };
}

const projectPages = [
  page("", () => import("./projects/OverviewPage")),
  page("images", () => import("./gallery/GalleryPage")),
  page("classes", () => import("./classes/ClassesPage")),
  page("training", () => import("./training/TrainingPage")),
  page("dashboard", () => import("./dashboard/DashboardPage")),
  page("transfers", () => import("./exchange/TransfersPage")),
  page("team", () => import("./team/TeamPage")),
  page("trash", () => import("./trash/TrashPage")),
  page("settings", () => import("./projects/SettingsPage")),
];

const sitePages: RouteObject[] = [
  page("", () => import("./projects/ProjectsPage")),
  page("account", () => import("./account/AccountPage")),
  page("trash", () => import("./trash/DeletedProjectsPage")),
  { element: <SiteAdminsOnly />, children: [page("people", () => import("./team/PeoplePage"))] },
  { path: "*", element: <NotFound /> },
];

const signedInPages: RouteObject[] = [
  page("projects/:projectId/label/:imageId?", () => import("./editor/EditorPage")),
  page("projects/:projectId", () => import("./projects/ProjectLayout"), projectPages),
  { element: <Shell />, children: sitePages },
];

export const routes: RouteObject[] = [
  page("/docs", () => import("./reference/ApiReferencePage")),
  {
    errorElement: <Crashed />,
    hydrateFallbackElement: <Waiting />,
    children: [
      ...["setup", "join", "reset"].map((path) => page(path, () => import("./auth/LinkPage"))),
      { element: <SignedIn />, children: [{ element: <OutboxProvider />, children: signedInPages }] },
    ],
  },
];
