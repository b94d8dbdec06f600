import { Paper } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useConfirm } from "../components/ConfirmDialog";
import { Empty } from "../components/Empty";
import { Loaded } from "../components/Loaded";
import { notify } from "../components/notify";
import { Page } from "../components/Page";
import { TrashTable } from "./TrashTable";

type Item = Schemas["TrashedItem"];

const about = ({ id }: Item) => ({ params: { path: { project_id: id } } });

export default function DeletedProjectsPage() {
  const projects = useQuery({
    queryKey: ["deleted-projects"],
    queryFn: () => unwrap(api.GET("/api/trash/projects")),
  });
  const [confirmation, confirm] = useConfirm();
  const restore = useAction(
    (item: Item) => unwrap(api.POST("/api/trash/projects/{project_id}/restore", about(item))),
    {
      onSuccess: ({ name }) => notify(`${name} is back among your projects.`),
    },
  );
  const askToErase = (item: Item) =>
    confirm({
      title: `Erase ${item.name} for good?`,
      message: "Its images, labels, models and exports are erased. This cannot be undone.",
      confirmLabel: "Erase for good",
      mustType: item.name,
      run: () => unwrap(api.DELETE("/api/trash/projects/{project_id}", about(item))),
    });
  return (
    <Page title="Deleted projects" description="A deleted project waits here, whole, before it is erased.">
      <Loaded query={projects}>
        {(items) =>
          items.length === 0 ? (
            <Empty icon={Trash2} title="No deleted projects" />
          ) : (
            <Paper withBorder p="md">
              <TrashTable
                label="Deleted projects"
                items={items}
                onRestore={restore.mutate}
                onErase={askToErase}
              />
            </Paper>
          )
        }
      </Loaded>
      {confirmation}
    </Page>
  );
}
