import { ActionIcon, Button, Group, Text, Title, UnstyledButton } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Eye, EyeOff, Trash2 } from "lucide-react";
import { useEffect, useRef } from "react";

import { count, plural } from "../../components/format";
import { modelName } from "../../training/slots";
import { extent, type LabelObject } from "../document/labels";
import { VIEW_COMMANDS } from "../input/commands";
import { colourOf } from "../workbench/workbench";
import type { OpenImage } from "../navigation/openImage";
import { CommandIcon } from "./CommandButton";
import classes from "./editor.module.css";
import { Swatch } from "./Swatch";
import { useEditor, useStore } from "./useStore";

const ROW_HEIGHT = 32;

function describe({ state, origin, box }: LabelObject): string {
  if (state === null) return box ? "box" : "point";
  return state === "confirmed" && origin ? origin : state;
}

function ObjectRow({ openImage, object, top }: { openImage: OpenImage; object: LabelObject; top: number }) {
  const { bench, camera } = useEditor();
  const { labeller } = openImage;
  const { id, class_id, model } = object;
  const state = object.state ?? "weak";
  const isOffer = openImage.document.isOffer(object);
  const isHidden = labeller.isHidden(id);
  const isSelected = labeller.state.selectedId === id && !isHidden;
  const name = bench.state.classes.find((item) => item.id === class_id)?.name ?? "Deleted class";

  function choose() {
    labeller.reveal(id);
    labeller.select(isSelected ? null : id);
    camera.reveal(extent(object));
  }

  return (
    <div
      role="listitem"
      className={classes.row}
      style={{ position: "absolute", top }}
      data-testid="object"
      data-state={state}
      data-chosen={isSelected || undefined}
    >
      <UnstyledButton
        className={classes.rowButton}
        aria-pressed={isSelected}
        title={model ? `From ${modelName(model)}` : undefined}
        onClick={choose}
      >
        <Swatch colour={colourOf(bench.state.classes, class_id)} state={state} />
        <Text span size="sm" truncate flex={1} c={isHidden ? "dimmed" : undefined}>
          {name}
        </Text>
        <Text span size="xs" c="dimmed">
          {isOffer ? "offered" : describe(object)}
        </Text>
      </UnstyledButton>
      <ActionIcon
        variant="subtle"
        color="gray"
        size={26}
        aria-label={`${isHidden ? "Show" : "Hide"} ${name}`}
        onClick={() => (isHidden ? labeller.reveal(id) : labeller.toggleHidden(id))}
      >
        {isHidden ? <EyeOff size={15} /> : <Eye size={15} />}
      </ActionIcon>
      <ActionIcon
        variant="subtle"
        color="gray"
        size={26}
        aria-label={`${isOffer ? "Dismiss" : "Delete"} ${name}`}
        bg={isHidden ? "transparent" : undefined}
        disabled={isHidden}
        onClick={() => labeller.remove(id)}
      >
        <Trash2 size={15} />
      </ActionIcon>
    </div>
  );
}

/** Objects whose class was deleted are kept in the trash with it, unless they are given another. */
function Orphans({ openImage }: { openImage: OpenImage }) {
  const { bench } = useEditor();
  useStore(bench.preferences);
  const live = new Set(bench.state.classes.map(({ id }) => id));
  const { objects } = openImage.document.labels;
  const shown = new Set(objects.map(({ id }) => id));
  const orphans = [
    ...objects.filter(({ class_id }) => !live.has(class_id)),
    ...openImage.autosave.base.orphans.filter(({ id }) => !shown.has(id)),
  ];
  const heir = bench.state.classes.find(({ id }) => id === bench.classId);
  if (orphans.length === 0 || !heir) return null;
  return (
    <>
      <Text size="xs" c="dimmed">
        Kept in the trash with a deleted class: {plural(orphans.length, "object")}.
      </Text>
      <Button
        size="compact-xs"
        variant="default"
        flex="none"
        onClick={() => openImage.labeller.rescue(orphans, heir.id)}
      >
        Move to {heir.name}
      </Button>
    </>
  );
}

export function ObjectList({ openImage }: { openImage: OpenImage }) {
  const { masksHidden } = useStore(useEditor().bench);
  const { objects } = useStore(openImage.document).labels;
  const { selectedId } = useStore(openImage.labeller);
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: objects.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });
  const selectedIndex = objects.findIndex(({ id }) => id === selectedId);
  useEffect(() => {
    if (selectedIndex >= 0) rows.scrollToIndex(selectedIndex);
  }, [rows, selectedIndex]);

  return (
    <section className={classes.section} style={{ flex: "1 1 0", minHeight: "10rem" }} aria-label="Objects">
      <Group justify="space-between" my={-6}>
        <Title order={2} size="sm">
          Objects{" "}
          <Text span inherit c="dimmed" fw={400}>
            {count(objects.length)}
          </Text>
        </Title>
        <CommandIcon command={VIEW_COMMANDS.hideAll} icon={masksHidden ? EyeOff : Eye} isOn={masksHidden} />
      </Group>
      <Orphans openImage={openImage} />
      {objects.length === 0 && (
        <Text size="sm" c="dimmed">
          Nothing is marked yet.
        </Text>
      )}
      <div ref={scroller} style={{ flex: 1, overflowY: "auto" }}>
        <div role="list" style={{ position: "relative", height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map(({ index, start }) => (
            <ObjectRow key={objects[index].id} openImage={openImage} object={objects[index]} top={start} />
          ))}
        </div>
      </div>
    </section>
  );
}
