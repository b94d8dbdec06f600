import { api, type Schemas, unwrap } from "../api/client";

export type TrashSelection = Schemas["TrashSelection"];

export function restore(project_id: number, body: TrashSelection) {
  return unwrap(
    api.POST("/api/projects/{project_id}/trash/restore", { params: { path: { project_id } }, body }),
  );
}

export function erase(project_id: number, body: TrashSelection) {
  return unwrap(
    api.POST("/api/projects/{project_id}/trash/erase", { params: { path: { project_id } }, body }),
  );
}
