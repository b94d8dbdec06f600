import { useQuery } from "@tanstack/react-query";

import { api, unwrap } from "../api/client";

export function useMembers(project_id: number) {
  return useQuery({
    queryKey: ["members", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/members", { params: { path: { project_id } } })),
  });
}
