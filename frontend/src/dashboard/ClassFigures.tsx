import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { api, type Schemas, unwrap } from "../api/client";
import { ClassName } from "../classes/ClassName";
import { usageColumns, useClassUsage } from "../classes/usage";
import { DataTable } from "../components/DataTable";
import { count } from "../components/format";
import { Section } from "../components/Page";
import { useClasses, useProjectId } from "../projects/queries";

function Area({ size }: { size: Schemas["ClassSize"] | undefined }) {
  if (!size) return "–";
  return (
    <>
      {count(size.median)}
      <Text size="xs" c="dimmed">
        {count(size.small)} to {count(size.large)}
      </Text>
    </>
  );
}

/** Its figures are fetched apart from the rest of the dashboard, which does not wait for them. */
export function ClassFigures() {
  const project_id = useProjectId();
  const classes = useClasses(project_id).data ?? [];
  const usage = useClassUsage(project_id);
  const sizes = useQuery({
    queryKey: ["class-sizes", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/class-sizes", { params: { path: { project_id } } })),
  }).data;
  if (classes.length === 0) return null;
  return (
    <Section
      title="Classes"
      description="The typical area is the median of some recent masks. Four in five of them lie in the range below it."
    >
      <DataTable
        label="Objects by class"
        rows={classes}
        rowKey={({ id }) => id}
        columns={[
          { title: "Class", cell: ClassName },
          ...usageColumns(usage),
          {
            title: "Typical area (pixels)",
            kind: "number",
            cell: ({ id }) => sizes && <Area size={sizes.find(({ class_id }) => class_id === id)} />,
          },
        ]}
      />
    </Section>
  );
}
