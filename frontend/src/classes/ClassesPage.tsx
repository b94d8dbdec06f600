import { Button, Menu, Paper, Text } from "@mantine/core";
import { Plus, Tags } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";

import { api, unwrap } from "../api/client";
import { useConfirm } from "../components/ConfirmDialog";
import { DataTable, RowMenu } from "../components/DataTable";
import { Empty } from "../components/Empty";
import { Loaded } from "../components/Loaded";
import { Page } from "../components/Page";
import { type LabelClass, useCan, useClasses, useProjectId } from "../projects/queries";
import { useTrashPeriod } from "../trash/period";
import { ClassDialog, MergeDialog } from "./ClassDialogs";
import { ClassName } from "./ClassName";
import { usageColumns, useClassUsage } from "./usage";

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
  const usage = useClassUsage(project_id);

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
            ...usageColumns(usage),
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
