import { Anchor, Badge, Menu, Text } from "@mantine/core";
import { useState } from "react";

import type { Schemas } from "../api/client";
import { downloadOrExplain } from "../api/download";
import { useConfirm } from "../components/ConfirmDialog";
import { type Column, DataTable, RowMenu } from "../components/DataTable";
import { count, score } from "../components/format";
import { notify } from "../components/notify";
import { Section } from "../components/Page";
import { When } from "../components/When";
import { useCan, useProjectId } from "../projects/queries";
import { eraseVersion, usePromote } from "./actions";
import { ALL_SLOTS, scoreIn, type Slot, SLOTS, type Version } from "./slots";
import { UncheckedBadge } from "./UncheckedBadge";
import { VersionActions } from "./VersionActions";
import { VersionDialog } from "./VersionDialog";

function SlotScore({ version, slot }: { version: Version; slot: Slot }) {
  if (!version.slots.includes(slot)) return null;
  const scored = scoreIn(version, slot);
  if (scored?.basis !== "held-out") return <UncheckedBadge />;
  return (
    <>
      <Text size="sm" fw={650}>
        {score(scored.iou)}
      </Text>
      <Text size="xs" c="dimmed">
        {scored.stock_iou !== null && `SAM ${score(scored.stock_iou)}`}
      </Text>
    </>
  );
}

function InUse({ version: { live_slots, slots } }: { version: Version }) {
  if (live_slots.length === 0) return null;
  const only =
    live_slots.length < slots.length ? `: ${live_slots.map((slot) => SLOTS[slot].short).join(", ")}` : "";
  return <Badge ml="xs">In use{only}</Badge>;
}

const isPassing = ({ learnt, pinned }: Version) => learnt && !pinned;

/** Learnt versions replace each other every few seconds, so only the live ones show, each in a row that stays. */
function listed({ versions, live }: Schemas["Models"]): Version[] {
  const answering = ALL_SLOTS.flatMap((slot) => versions.filter(({ name }) => name === live[slot]));
  return [...new Set(answering.filter(isPassing)), ...versions.filter((version) => !isPassing(version))];
}

export function Versions({ models }: { models: Schemas["Models"] }) {
  const project_id = useProjectId();
  const isAdmin = useCan("admin");
  const [opened, open] = useState<Version | null>(null);
  const [confirmation, confirm] = useConfirm();
  const promote = usePromote();
  const rows = listed(models);

  const erase = (name: string) =>
    confirm({
      title: `Erase ${name}?`,
      message: "This cannot be undone. The masks that it suggested stay.",
      confirmLabel: "Erase",
      run: () => eraseVersion(project_id, name),
    });

  const actions = ({ name, onnx, slots, live_slots }: Version) => (
    <RowMenu subject={name}>
      {live_slots.length < slots.length && (
        <Menu.Item onClick={() => promote.mutate(name)}>Put to use</Menu.Item>
      )}
      <Menu.Item
        component="a"
        href={`/api/projects/${project_id}/models/${name}/download`}
        download
        onClick={downloadOrExplain}
      >
        Download
      </Menu.Item>
      {onnx && (
        <Menu.Item
          component="a"
          href={`/api/projects/${project_id}/models/${name}/onnx`}
          download
          onClick={(event) => {
            notify("Converting can take a minute. The download starts by itself.");
            downloadOrExplain(event);
          }}
        >
          Download as ONNX
        </Menu.Item>
      )}
      {live_slots.length === 0 && (
        <Menu.Item color="red" onClick={() => erase(name)}>
          Erase
        </Menu.Item>
      )}
    </RowMenu>
  );

  const title = (version: Version) => (
    <>
      <Anchor component="button" size="sm" fw={600} onClick={() => open(version)}>
        {version.name}
      </Anchor>
      <InUse version={version} />
    </>
  );
  const scoreColumns = ALL_SLOTS.map((slot): Column<Version> => ({
    title: SLOTS[slot].short,
    kind: "number",
    cell: (version) => <SlotScore version={version} slot={slot} />,
  }));

  return (
    <Section
      title="Versions"
      description="A score is how much a model's masks overlap confirmed ones (IoU), out of 100, on images that it never saw. With no box or click, each missed, false or fused object lowers it too. A new version is held back if it does clearly worse than the one before."
      actions={isAdmin && <VersionActions models={models} />}
    >
      {rows.length > 0 && (
        <DataTable
          label="Model versions"
          rows={rows}
          rowKey={(version) => (isPassing(version) ? version.live_slots[0] : version.name)}
          columns={[
            { title: "Version", cell: title },
            { title: "Added", cell: ({ created_at }) => <When time={created_at} /> },
            { title: "Masks", kind: "number", cell: ({ masks }) => count(masks) },
            ...scoreColumns,
            isAdmin && { title: "Actions", kind: "actions", cell: actions },
          ]}
        />
      )}
      {opened && <VersionDialog version={opened} onClose={() => open(null)} />}
      {confirmation}
    </Section>
  );
}
