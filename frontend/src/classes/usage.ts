import { useQuery } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "../api/client";
import type { Column } from "../components/DataTable";
import { count } from "../components/format";
import type { LabelClass } from "../projects/queries";

const COUNTED = [
  ["Images", "images"],
  ["Masks", "masks"],
  ["Boxes and clicks", "weak"],
] as const;

export function useClassUsage(project_id: number) {
  return useQuery({
    queryKey: ["class-usage", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/class-usage", { params: { path: { project_id } } })),
  }).data;
}

export function usageColumns(usage: Schemas["ClassUsage"][] | undefined): Column<LabelClass>[] {
  return COUNTED.map(([title, what]) => ({
    title,
    kind: "number",
    cell: ({ id }) => usage && count(usage.find(({ class_id }) => class_id === id)?.[what] ?? 0),
  }));
}
