import { Badge, Button, ColorSwatch, Image } from "@mantine/core";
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

  const askToErase = (what: string, loss: string, selection: TrashSelection) =>
    confirm({
      title: `Erase ${what} for good?`,
      message: `${loss} Stored exports and the details of import reports go too. This cannot be undone.`,
      confirmLabel: "Erase for good",
      mustType: selection.image_ids || selection.class_ids ? undefined : "erase",
      run: () => erase(project_id, selection),
    });

  function actions({ image_count, classes, last_deleted_at: until }: Schemas["Trash"]) {
    const all = { everything: true, until };
    const held = `${plural(image_count, "image")} and ${plural(classes.length, "class", "classes")}`;
    const merges = classes.filter(({ merged_into }) => merged_into).length;
    const askToRestore = () =>
      confirm({
        title: "Restore everything here?",
        message: `This brings back ${held}${merges > 0 ? `, and undoes ${plural(merges, "merge")}` : ""}.`,
        confirmLabel: "Restore",
        harmless: true,
        run: () => restore(project_id, all),
      });
    return (
      <>
        <Button variant="default" onClick={askToRestore}>
          Restore everything
        </Button>
        <Button
          variant="light"
          color="red"
          onClick={() => askToErase("everything here", `That is ${held}, with their labels.`, all)}
        >
          Empty the trash
        </Button>
      </>
    );
  }

  function contents({ pages }: { pages: Schemas["Trash"][] }) {
    const [{ classes, deletions, image_count }] = pages;
    if (!holdsAny) return <Empty icon={Trash2} title="The trash is empty" />;
    return (
      <>
        {classes.length > 0 && (
          <Section title="Classes" description="Restoring a merged class parts it from the other again.">
            <TrashTable
              label="Deleted classes"
              items={classes}
              picture={({ color }) => <ColorSwatch color={color} size={16} flex="none" />}
              remark={({ merged_into }) => merged_into !== null && <Badge color="gray">Merged</Badge>}
              onRestore={({ id }) => bringBack.mutate({ class_ids: [id] })}
              onErase={({ id, name, merged_into }) =>
                askToErase(
                  name,
                  merged_into === null
                    ? "Its objects go with it, from every revision."
                    : "Its objects stay in the class that it joined.",
                  { class_ids: [id] },
                )
              }
            />
          </Section>
        )}
        {deletions.length > 0 && (
          <Section title="Deleted together" description="Each row is one deletion of several images.">
            <TrashTable
              label="Deletions"
              items={deletions.map((deletion, id) => ({
                ...deletion,
                id,
                name: plural(deletion.images, "image"),
              }))}
              onRestore={({ deleted_at }) => bringBack.mutate({ deleted_at })}
              onErase={({ name, deleted_at }) =>
                askToErase(name, "Their labels go with them.", { deleted_at })
              }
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
              remark={({ frames }) =>
                (frames ?? 1) > 1 && <Badge color="gray">{plural(frames!, "frame")}</Badge>
              }
              onRestore={({ id }) => bringBack.mutate({ image_ids: [id] })}
              onErase={({ id, name }) => askToErase(name, "Its labels go with it.", { image_ids: [id] })}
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
      actions={holdsAny && actions(first)}
    >
      <Loaded query={trash}>{contents}</Loaded>
      {confirmation}
    </Page>
  );
}
