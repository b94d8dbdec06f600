import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useProjectId } from "../projects/queries";

export function useTrain(options?: { inline: boolean }) {
  const params = { path: { project_id: useProjectId() } };
  return useAction(
    (body: Schemas["TrainRequest"]) => unwrap(api.POST("/api/projects/{project_id}/train", { params, body })),
    options,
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
