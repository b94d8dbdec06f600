import type { ComponentType } from "react";
import type { RouteObject } from "react-router";

const page = (load: () => Promise<{ default: ComponentType }>) => async () => ({
  Component: (await load()).default,
});

export const routes: RouteObject[] = [
  { path: "/projects/:projectId/label/:imageId?", lazy: page(() => import("./editor/EditorPage")) },
];
