import { Button, ColorSwatch, Group, Menu, Paper, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Plus, Tags } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";

import { api, unwrap } from "../api/client";
import { useConfirm } from "../components/ConfirmDialog";
import { DataTable, RowMenu } from "../components/DataTable";
import { Empty } from "../components/Empty";
import { count } from "../components/format";
import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { type LabelClass, useCan, useClasses, useProjectId } from "../projects/queries";
import { useTrashPeriod } from "../trash/period";
import { ClassDialog, MergeDialog } from "./ClassDialogs";

function ClassName({ name, color }: LabelClass) {
  return (
    <Group gap="xs" wrap="nowrap" fw={600}>
      <ColorSwatch color={color} size={16} style={{ flexShrink: 0 }} />
      {name}
    </Group>
  );
}

function Instructions({ instructions }: LabelClass) {
  return (
    <Text size="sm" c={instructions ? undefined : "dimmed"} style={{ whiteSpace: "pre-line" }}>
      {instructions || "None"}
    </Text>
  );
}

export default function ClassesPage() {
  const project_id = useProjectId();
  const trashPeriod = useTrashPeriod();
  const canEdit = useCan("reviewer");
  const isAdmin = useCan("admin");
  const [dialog, show] = useState<ReactNode>(null);
  const close = () => show(null);
  const [confirmation, confirm] = useConfirm();
  const usage = useQuery({
    queryKey: ["class-usage", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/class-usage", { params: { path: { project_id } } })),
  }).data;
  const used = (what: "images" | "masks" | "weak") => (row: LabelClass) =>
    usage && count(usage.find(({ class_id }) => class_id === row.id)?.[what] ?? 0);

  const askToDelete = ({ id: class_id, name }: LabelClass) =>
    confirm({
      title: `Delete ${name}?`,
      message: `Its objects go to the trash with it. You can restore both ${trashPeriod}.`,
      confirmLabel: "Delete",
      run: () =>
        unwrap(
          api.DELETE("/api/projects/{project_id}/classes/{class_id}", {
            params: { path: { project_id, class_id } },
          }),
        ),
    });

  function actions(row: LabelClass, all: LabelClass[]) {
    const others = all.filter((other) => other !== row);
    return (
      <RowMenu subject={row.name}>
        <Menu.Item component={Link} to={`../images?class_id=${row.id}`}>
          See its images
        </Menu.Item>
        {canEdit && (
          <Menu.Item onClick={() => show(<ClassDialog edited={row} onClose={close} />)}>Edit</Menu.Item>
        )}
        {isAdmin && others.length > 0 && (
          <Menu.Item onClick={() => show(<MergeDialog merged={row} others={others} onClose={close} />)}>
            Merge into another
          </Menu.Item>
        )}
        {isAdmin && (
          <Menu.Item color="red" onClick={() => askToDelete(row)}>
            Delete
          </Menu.Item>
        )}
      </RowMenu>
    );
  }

  const table = (rows: LabelClass[]) =>
    rows.length === 0 ? (
      <Empty icon={Tags} title="No classes yet">
        A class is one kind of thing to mark, such as a polyp or a crack. Imported labels bring their own.
      </Empty>
    ) : (
      <Paper withBorder p="md">
        <DataTable
          label="Classes"
          rows={rows}
          rowKey={({ id }) => id}
          columns={[
            { title: "Class", cell: ClassName },
            { title: "Instructions", cell: Instructions },
            { title: "Number in exports", kind: "number", cell: ({ id }) => id },
            { title: "Images", kind: "number", cell: used("images") },
            { title: "Masks", kind: "number", cell: used("masks") },
            { title: "Boxes and clicks", kind: "number", cell: used("weak") },
            { title: "Actions", kind: "actions", cell: (row) => actions(row, rows) },
          ]}
        />
      </Paper>
    );

  const add = (
    <Button leftSection={<Plus size={16} />} onClick={() => show(<ClassDialog onClose={close} />)}>
      New class
    </Button>
  );
  return (
    <Page
      title="Classes"
      description="The kinds of thing to mark. A class keeps its number for good."
      actions={canEdit && add}
    >
      <Loaded query={useClasses(project_id)}>{table}</Loaded>
      {dialog}
      {confirmation}
    </Page>
  );
}
