import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useProjectId } from "../projects/queries";

export function useTrain() {
  const params = { path: { project_id: useProjectId() } };
  return useAction(
    (body: Schemas["TrainRequest"]) => unwrap(api.POST("/api/projects/{project_id}/train", { params, body })),
    { inline: true },
  );
}

/** Switching it on also learns from the masks that are there, and hands back the slots that were chosen by hand. */
export function useSwitchLearning() {
  const params = { path: { project_id: useProjectId() } };
  return useAction((enabled: boolean) =>
    unwrap(api.PUT("/api/projects/{project_id}/learning", { params, body: { enabled } })),
  );
}

export function usePromote() {
  const project_id = useProjectId();
  return useAction((name: string) =>
    unwrap(
      api.POST("/api/projects/{project_id}/models/{name}/promote", {
        params: { path: { project_id, name } },
        body: {},
      }),
    ),
  );
}

export function eraseVersion(project_id: number, name: string) {
  return unwrap(
    api.DELETE("/api/projects/{project_id}/models/{name}", { params: { path: { project_id, name } } }),
  );
}
