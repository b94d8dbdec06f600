import { Button, CloseButton, Group, Menu, NativeSelect, Paper, Text, Textarea } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { ChevronUp } from "lucide-react";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { count, plural } from "../components/format";
import { FormDialog } from "../components/FormDialog";
import { notify, offerUndo } from "../components/notify";
import { useFields } from "../components/useFields";
import { useCan, useProjectId } from "../projects/queries";
import { useMembers } from "../team/queries";
import { restore } from "../trash/actions";
import { useTrashPeriod } from "../trash/period";
import { type Selection, versionsOf } from "./selection";
import { cardsInWords } from "./sequences";

type Request = Schemas["BulkAction"];
type Action = Request["action"];

const ACTIONS: Record<Action, { label: string; effect: string }> = {
  assign: { label: "Assign", effect: "The queue gives these images only to that person." },
  accept: { label: "Accept", effect: "Marks the finished ones as reviewed and right." },
  send_back: {
    label: "Send back",
    effect: "Their labels are not trained on or exported until they are finished again.",
  },
  accept_suggestions: {
    label: "Confirm suggestions",
    effect:
      "The suggested masks become confirmed ones, and models learn from them. Do this only if you have looked.",
  },
  clear_suggestions: {
    label: "Clear suggestions",
    effect: "Removes what a model suggested. People's work stays.",
  },
  delete: {
    label: "Delete",
    effect: "They go to the trash with their labels.",
  },
};

interface Props {
  seen: Selection["seen"];
  onDone: () => void;
}

function BulkDialog({ action, seen, onDone, onClose }: Props & { action: Action; onClose: () => void }) {
  const project_id = useProjectId();
  const trashPeriod = useTrashPeriod();
  const queryClient = useQueryClient();
  const members = useMembers(project_id).data?.filter(({ disabled }) => !disabled) ?? [];
  const { values, field } = useFields({ assignee: "", comment: "" });
  const body = { action, comment: values.comment, assignee_id: Number(values.assignee) || null };
  const { images, sequences } = versionsOf(seen);
  const sequenceCount = Object.keys(sequences).length;

  function report({ changed, outdated, deleted_at }: Schemas["BulkResult"]) {
    const message = [
      `${sequenceCount > 0 ? plural(changed, "image or frame", "images and frames") : plural(changed, "image")} ${deleted_at ? "moved to the trash" : "changed"}.`,
      outdated > 0 && `Left alone, for having new labels since you looked: ${count(outdated)}.`,
      changed + outdated < seen.size && "It did not apply to the rest.",
    ]
      .filter(Boolean)
      .join(" ");
    const undo = () => restore(project_id, { deleted_at }).then(() => queryClient.invalidateQueries());
    if (deleted_at && changed > 0) offerUndo(message, undo);
    else notify(message);
    onDone();
  }
  const run = useAction(
    () =>
      unwrap(
        api.POST("/api/projects/{project_id}/images/bulk", {
          params: { path: { project_id } },
          body: { ...body, seen: images, sequences },
        }),
      ),
    { inline: true, onSuccess: report },
  );

  const { label, effect } = ACTIONS[action];
  return (
    <FormDialog
      title={`${label}: ${cardsInWords(seen.size - sequenceCount, sequenceCount)}`}
      action={run}
      submitLabel={label}
      onSubmit={run.mutate}
      onClose={onClose}
      danger={action === "delete"}
    >
      <Text size="sm">
        {effect} {action === "delete" && `You can restore them ${trashPeriod}.`}{" "}
        {sequenceCount > 0 && "This applies to every frame of a sequence, whatever the filters."}
      </Text>
      {action === "assign" && (
        <NativeSelect
          label="Person"
          data={[
            { value: "", label: "Nobody: anyone may take them" },
            ...members.map(({ user_id, username }) => ({ value: String(user_id), label: username })),
          ]}
          data-autofocus
          {...field("assignee")}
        />
      )}
      {action === "send_back" && (
        <Textarea label="What needs putting right" required data-autofocus {...field("comment")} />
      )}
    </FormDialog>
  );
}

/** `total` is how many cards match the filters. */
export function BulkBar({
  total,
  onSelectAll,
  ...props
}: Props & { total: number; onSelectAll: () => void }) {
  const isAdmin = useCan("admin");
  const [chosen, choose] = useState<Action | null>(null);
  const offer = (action: Action) => (
    <Button variant="default" size="xs" onClick={() => choose(action)}>
      {ACTIONS[action].label}
    </Button>
  );
  return (
    <Paper
      role="group"
      aria-label="Selected images"
      withBorder
      shadow="lg"
      p="xs"
      pl="md"
      pos="sticky"
      bottom={20}
      mx="auto"
    >
      <Group gap="xs" justify="center">
        <Text size="sm" fw={600} role="status">
          {count(props.seen.size)} selected
        </Text>
        {props.seen.size < total && (
          <Button variant="subtle" size="xs" onClick={onSelectAll}>
            Select all {count(total)}
          </Button>
        )}
        {offer("assign")}
        {offer("accept")}
        {offer("send_back")}
        <Menu position="top" shadow="md">
          <Menu.Target>
            <Button variant="default" size="xs" rightSection={<ChevronUp size={14} />}>
              Suggestions
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {(["accept_suggestions", "clear_suggestions"] as const).map((action) => (
              <Menu.Item key={action} onClick={() => choose(action)}>
                {ACTIONS[action].label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
        {isAdmin && offer("delete")}
        <CloseButton aria-label="Select none" onClick={props.onDone} />
      </Group>
      {chosen && <BulkDialog {...props} action={chosen} onClose={() => choose(null)} />}
    </Paper>
  );
}
