import { Button, Group, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";

import type { Schemas } from "../../api/client";
import { Dialog } from "../../components/Dialog";
import { ErrorNotice } from "../../components/ErrorNotice";
import { plural } from "../../components/format";
import { Loaded } from "../../components/Loaded";
import { When } from "../../components/When";
import { fetchHistory, restoreRevision } from "../server";
import type { Sheet } from "../sheet/sheet";
import { useEditor } from "./useStore";

const ACTIONS: Record<Schemas["Action"], string> = {
  saved: "Saved",
  imported: "Imported",
  restored: "Restored",
  accepted: "Accepted",
  fixed: "Fixed and accepted",
  sent_back: "Sent back",
};

export function HistoryDialog({
  sheet: { image, autosave },
  onClose,
}: {
  sheet: Sheet;
  onClose: () => void;
}) {
  const editor = useEditor();
  const history = useQuery({
    queryKey: ["history", image.id],
    queryFn: () => autosave.flush().then(() => fetchHistory(image.id)),
    gcTime: 0,
  });
  const restore = useMutation({
    mutationFn: async (revision: number) =>
      autosave.restored(await restoreRevision(image.id, revision, await autosave.savedRevision())),
    onSuccess: onClose,
    onSettled: () => editor.pager.refresh().then(() => history.refetch()),
  });
  return (
    <Dialog title="History" onClose={onClose}>
      <Loaded query={history}>
        {(entries) => (
          <Stack gap="sm">
            <ErrorNotice error={restore.error} />
            {entries.length === 0 && <Text size="sm">Nothing has been saved for this image yet.</Text>}
            {entries.map(
              ({ id, action, user, created_at, object_count, complete, comment, revision, restorable }) => (
                <Group key={id} wrap="nowrap" data-testid="revision">
                  <div style={{ flex: 1, overflowWrap: "anywhere" }}>
                    <Text size="sm">
                      {ACTIONS[action]}
                      {user && ` by ${user}`}
                      {comment && `: “${comment}”`}
                    </Text>
                    <Text size="xs" c="dimmed">
                      <When time={created_at} /> · {plural(object_count, "object")}
                      {complete && " · finished"}
                    </Text>
                  </div>
                  {restorable && revision !== entries[0].revision && (
                    <Button
                      size="xs"
                      variant="default"
                      disabled={restore.isPending}
                      onClick={() => restore.mutate(revision)}
                    >
                      Restore
                    </Button>
                  )}
                </Group>
              ),
            )}
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}
