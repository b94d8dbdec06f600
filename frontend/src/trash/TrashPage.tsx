import { Button, ColorSwatch, Image } from "@mantine/core";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useConfirm } from "../components/ConfirmDialog";
import { Empty } from "../components/Empty";
import { plural } from "../components/format";
import { Loaded } from "../components/Loaded";
import { Page, Section } from "../components/Page";
import { thumbnailUrl } from "../gallery/thumbnailUrl";
import { useProjectId } from "../projects/queries";
import { erase, restore, type TrashSelection } from "./actions";
import { TrashTable } from "./TrashTable";

export default function TrashPage() {
  const project_id = useProjectId();
  const [confirmation, confirm] = useConfirm();
  const bringBack = useAction((selection: TrashSelection) => restore(project_id, selection));
  const trash = useInfiniteQuery({
    queryKey: ["trash", project_id],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(
        api.GET("/api/projects/{project_id}/trash", { params: { path: { project_id }, query: { cursor } } }),
      ),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
  });
  const first = trash.data?.pages[0];
  const holdsAny = first !== undefined && first.image_count + first.classes.length > 0;

  const askToErase = (what: string, selection: TrashSelection) =>
    confirm({
      title: `Erase ${what} for good?`,
      message: "This cannot be undone. The labels go too.",
      confirmLabel: "Erase for good",
      mustType: selection.everything ? "erase" : undefined,
      run: () => erase(project_id, selection),
    });
  const handlers = (kind: "image_ids" | "class_ids") => ({
    onRestore: ({ id }: Schemas["TrashedItem"]) => bringBack.mutate({ [kind]: [id] }),
    onErase: ({ id, name }: Schemas["TrashedItem"]) => askToErase(name, { [kind]: [id] }),
  });

  const actions = (
    <>
      <Button variant="default" onClick={() => bringBack.mutate({ everything: true })}>
        Restore everything
      </Button>
      <Button variant="light" color="red" onClick={() => askToErase("everything here", { everything: true })}>
        Empty the trash
      </Button>
    </>
  );

  function contents({ pages }: { pages: Schemas["Trash"][] }) {
    const [{ classes, image_count }] = pages;
    if (!holdsAny) return <Empty icon={Trash2} title="The trash is empty" />;
    return (
      <>
        {classes.length > 0 && (
          <Section title="Classes" description="Restoring a merged class parts it from the other again.">
            <TrashTable
              label="Deleted classes"
              items={classes}
              picture={({ color }) => <ColorSwatch color={color} size={16} />}
              {...handlers("class_ids")}
            />
          </Section>
        )}
        {image_count > 0 && (
          <Section title="Images" description={plural(image_count, "image")}>
            <TrashTable
              label="Deleted images"
              items={pages.flatMap(({ images }) => images)}
              picture={({ id }) => (
                <Image src={thumbnailUrl(id)} alt="" w={48} h={36} radius="sm" loading="lazy" />
              )}
              {...handlers("image_ids")}
            />
            {trash.hasNextPage && (
              <Button
                variant="default"
                loading={trash.isFetchingNextPage}
                onClick={() => void trash.fetchNextPage()}
              >
                Show more
              </Button>
            )}
          </Section>
        )}
      </>
    );
  }

  return (
    <Page
      title="Trash"
      description="Deleted images and classes wait here, with their labels, before they are erased."
      actions={holdsAny && actions}
    >
      <Loaded query={trash}>{contents}</Loaded>
      {confirmation}
    </Page>
  );
}
