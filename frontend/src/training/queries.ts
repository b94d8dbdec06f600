import { useQuery } from "@tanstack/react-query";

import { api, unwrap } from "../api/client";

export function useModels(project_id: number, refetchInterval: number | false = false) {
  return useQuery({
    queryKey: ["models", project_id],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/models", { params: { path: { project_id } } })),
    refetchInterval,
  });
}

export function useModelReport(project_id: number, refetchInterval: number | false = false) {
  return useQuery({
    queryKey: ["model-report", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/model-report", { params: { path: { project_id } } })),
    refetchInterval,
  });
}

export function useMethods(project_id: number) {
  return useQuery({
    queryKey: ["methods", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/methods", { params: { path: { project_id } } })),
  });
}

/** New versions go live every few seconds while people label. */
const LEARNING_POLL_MS = 4000;

export function useLearning(project_id: number) {
  return useQuery({
    queryKey: ["learning", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/learning", { params: { path: { project_id } } })),
    refetchInterval: LEARNING_POLL_MS,
  });
}

export function useLearningEffort(project_id: number) {
  return useQuery({
    queryKey: ["learning-effort", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/learning/effort", { params: { path: { project_id } } })),
    refetchInterval: 3 * LEARNING_POLL_MS,
  });
}
