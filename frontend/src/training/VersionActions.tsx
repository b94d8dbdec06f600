import { Button, FileButton, Menu } from "@mantine/core";
import { ChevronDown } from "lucide-react";
import { useRef, useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { asForm } from "../api/formData";
import { useAction } from "../api/useAction";
import { notify } from "../components/notify";
import { useProjectId } from "../projects/queries";
import { usePromote } from "./actions";
import { PruneDialog } from "./PruneDialog";
import { ALL_SLOTS, modelName, type Slot, SLOTS, STOCK } from "./slots";

const answerer = (name: string | null) => (name === null ? "no model" : modelName(name));
const trainedSlots = (live: Schemas["Live"]) =>
  ALL_SLOTS.filter((slot) => live[slot] !== null && live[slot] !== STOCK);

/** What an admin can do to the versions as a whole. */
export function VersionActions({ models }: { models: Schemas["Models"] }) {
  const params = { path: { project_id: useProjectId() } };
  const [pruning, setPruning] = useState(false);
  const forgetFile = useRef<() => void>(null);
  // The open menu holds still, and acts on what it shows, though newer versions go live meanwhile.
  const [{ live, previous }, show] = useState(models);
  const promote = usePromote();
  const rollBack = useAction(
    (slot: Slot) =>
      unwrap(
        api.POST("/api/projects/{project_id}/models/roll-back", {
          params,
          body: { slots: [slot], version: live[slot] },
        }),
      ),
    { onSuccess: (after, slot) => notify(`${SLOTS[slot].title}: now ${answerer(after.live[slot])}.`) },
  );
  const upload = useAction(
    (file: File) =>
      unwrap(
        api.POST("/api/projects/{project_id}/models", { params, body: { file }, bodySerializer: asForm }),
      ),
    {
      onSuccess: ({ name }) => notify(`Added as ${name}. Choose “Put to use” in its menu when you want it.`),
    },
  );

  function send(file: File | null) {
    if (file) upload.mutate(file);
    forgetFile.current?.();
  }

  return (
    <>
      <FileButton
        accept=".zip"
        onChange={send}
        resetRef={forgetFile}
        inputProps={{ "aria-label": "Model to upload" }}
      >
        {(props) => (
          <Button {...props} variant="default" size="xs" loading={upload.isPending}>
            Upload a model
          </Button>
        )}
      </FileButton>
      {trainedSlots(models.live).length > 0 && (
        <Menu position="bottom-end" shadow="md" onOpen={() => show(models)}>
          <Menu.Target>
            <Button variant="default" size="xs" rightSection={<ChevronDown size={14} />}>
              Roll back
            </Button>
          </Menu.Target>
          <Menu.Dropdown maw="95vw">
            <Menu.Label>
              For everyone, at once. Labels stay as they are, and learning then leaves your choice alone.
            </Menu.Label>
            {trainedSlots(live).map((slot) => (
              <Menu.Item key={slot} onClick={() => rollBack.mutate(slot)}>
                {SLOTS[slot].title}: from {live[slot]} back to {answerer(previous![slot])}
              </Menu.Item>
            ))}
            <Menu.Item onClick={() => promote.mutate(STOCK)}>Boxes and clicks: back to stock SAM</Menu.Item>
          </Menu.Dropdown>
        </Menu>
      )}
      {models.versions.length > 0 && (
        <Button variant="default" size="xs" onClick={() => setPruning(true)}>
          Erase old versions
        </Button>
      )}
      {pruning && <PruneDialog onClose={() => setPruning(false)} />}
    </>
  );
}
