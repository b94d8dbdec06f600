import { useQuery } from "@tanstack/react-query";
import { useOutletContext, useParams } from "react-router";

import { api, type Schemas, unwrap } from "../api/client";
import { covers, type Role } from "../team/roles";

export type Project = Omit<Schemas["ProjectOut"], "counts"> & { counts: Required<Schemas["ProjectCounts"]> };
export type LabelClass = Schemas["ClassOut"];

export function useProjectId(): number {
  return Number(useParams().projectId);
}

export function useProjects() {
  return useQuery({
    queryKey: ["projects"],
    queryFn: () => unwrap(api.GET("/api/projects")) as Promise<Project[]>,
  });
}

export function useProject(project_id: number) {
  return useQuery({
    queryKey: ["project", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}", { params: { path: { project_id } } })) as Promise<Project>,
  });
}

export function useClasses(project_id: number) {
  return useQuery({
    queryKey: ["classes", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/classes", { params: { path: { project_id } } })),
  });
}

/** The project in the address. Only for pages under `ProjectLayout`, which loads it. */
export function useOpenProject(): Project {
  return useOutletContext<Project>();
}

export function useCan(needed: Role): boolean {
  return covers(useOpenProject().role, needed);
}
