import { Button, Group, Stack, Text } from "@mantine/core";
import { useIntersection } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";

import type { Schemas } from "../../api/client";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/ErrorNotice";
import { plural } from "../../components/format";
import { Loaded } from "../../components/Loaded";
import { When } from "../../components/When";
import { compareRevisions } from "../document/revisions";
import type { OpenImage } from "../navigation/openImage";
import { fetchHistory, fetchRevision, restoreRevision } from "../server";
import { PREVIEW, RevisionPreview } from "./RevisionPreview";
import { useEditor } from "./useStore";

type Entry = Schemas["HistoryItem"];

const ACTIONS: Record<Entry["action"], string> = {
  saved: "Saved",
  imported: "Imported",
  restored: "Restored",
  accepted: "Accepted",
  fixed: "Fixed and accepted",
  sent_back: "Sent back",
  withdrawn: "Review undone",
};
const NOTHING = { complete: false, ignore: null, regions: [], objects: [] };

function useRevision(imageId: number, entry: Entry | undefined, isWanted: boolean) {
  const { data } = useQuery({
    queryKey: ["revision", imageId, entry?.revision],
    queryFn: () => fetchRevision(imageId, entry!.revision),
    enabled: isWanted && entry?.restorable === true,
    staleTime: Infinity,
    gcTime: 0,
  });
  return entry ? data : NOTHING;
}

interface RowProps {
  openImage: OpenImage;
  entry: Entry;
  /** The revision before it. */
  earlier: Entry | undefined;
  children: ReactNode;
}

/** A revision holds all of an image's labels, so it is fetched only when its row comes into sight. */
function Row({ openImage, entry, earlier, children }: RowProps) {
  const { action, user, created_at, object_count, comment, revision, restorable } = entry;
  const { ref, entry: sight } = useIntersection();
  const isWanted = restorable && sight?.isIntersecting === true;
  const after = useRevision(openImage.image.id, entry, isWanted);
  const before = useRevision(openImage.image.id, earlier, isWanted);
  const change = useMemo(
    () => (restorable && before && after ? { ...compareRevisions(before, after), ...after } : null),
    [restorable, before, after],
  );
  return (
    <Group ref={ref} wrap="nowrap" data-testid="revision">
      <div style={{ flex: "none", width: PREVIEW.width, height: restorable ? PREVIEW.height : 0 }}>
        {change && (
          <RevisionPreview openImage={openImage} objects={change.objects} changed={change.changed} />
        )}
      </div>
      <Stack gap={2} flex={1} miw={0} align="flex-start" style={{ overflowWrap: "anywhere" }}>
        {restorable && (
          <Text size="sm" fw={600}>
            Revision {revision}
            {change && `: ${change.summary}`}
          </Text>
        )}
        <Text size="sm">
          {ACTIONS[action]}
          {user && ` by ${user}`}
          {comment && `: “${comment}”`}
        </Text>
        <Text size="xs" c="dimmed">
          <When time={created_at} /> · {plural(object_count, "object")}
        </Text>
        {children}
      </Stack>
    </Group>
  );
}

export function HistoryDialog({ openImage, onClose }: { openImage: OpenImage; onClose: () => void }) {
  const editor = useEditor();
  const { image, autosave } = openImage;
  const history = useQuery({
    queryKey: ["history", image.id],
    queryFn: () => autosave.flush().then(() => fetchHistory(image.id)),
    gcTime: 0,
  });
  const restore = useMutation({
    mutationFn: async (revision: number) =>
      autosave.restored(await restoreRevision(image.id, revision, await autosave.seenRevision())),
    onSuccess: onClose,
    onSettled: () => editor.pager.refresh().then(() => history.refetch()),
  });
  return (
    <Dialog title="History" size="lg" onClose={onClose}>
      <Loaded query={history}>
        {(entries) => (
          <Stack gap="sm">
            <ErrorNotice error={restore.error} />
            {entries.length === 0 && <Text size="sm">Nothing has been saved for this image yet.</Text>}
            {entries.map((entry) => (
              <Row
                key={entry.id}
                openImage={openImage}
                entry={entry}
                earlier={entries.find(({ revision, restorable }) => restorable && revision < entry.revision)}
              >
                {entry.restorable && entry.revision !== entries[0].revision && (
                  <Button
                    size="xs"
                    variant="default"
                    mt={4}
                    disabled={restore.isPending}
                    onClick={() => restore.mutate(entry.revision)}
                  >
                    Restore
                  </Button>
                )}
              </Row>
            ))}
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}
