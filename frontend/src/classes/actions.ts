import { api, type Schemas, unwrap } from "../api/client";

export function createClass(project_id: number, body: Schemas["NewClass"]) {
  return unwrap(api.POST("/api/projects/{project_id}/classes", { params: { path: { project_id } }, body }));
}
