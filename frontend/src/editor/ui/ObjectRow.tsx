import { ActionIcon, Text, UnstyledButton } from "@mantine/core";
import { Eye, EyeOff, Lock, Trash2 } from "lucide-react";
import type { MouseEvent } from "react";

import { count } from "../../components/format";
import { modelName } from "../../training/slots";
import { areaOf, extent, type LabelObject, withObject } from "../document/labels";
import type { OpenImage } from "../navigation/openImage";
import { colourOfObject } from "../workbench/colours";
import classes from "./editor.module.css";
import { Swatch } from "./Swatch";
import { useEditor, useStore } from "./useStore";

const ICON = { variant: "subtle", color: "gray", size: 26 } as const;

function describe({ state, origin, box }: LabelObject): string {
  if (state === null) return box ? "box" : "point";
  return state === "confirmed" && origin ? origin : state;
}

interface Props {
  openImage: OpenImage;
  object: LabelObject;
  /** With one, the row also gives the object's area in place of how it came about. */
  number: number | null;
  top: number;
}

export function ObjectRow({ openImage: { labeller, document }, object, number, top }: Props) {
  const { bench, camera } = useEditor();
  useStore(bench.preferences);
  const { id, class_id, model, locked } = object;
  const state = object.state ?? "weak";
  const isOffer = document.isOffer(object);
  const isHidden = labeller.isHidden(id);
  const isSelected = labeller.isSelected(id) && !isHidden;
  const name = bench.state.classes.find((item) => item.id === class_id)?.name ?? "Deleted class";
  const standing = isOffer ? "offered" : describe(object);

  function choose({ shiftKey, ctrlKey, metaKey }: MouseEvent) {
    const wasAlone = labeller.selected === object;
    labeller.reveal(id);
    if (shiftKey || ctrlKey || metaKey) labeller.toggleSelected(object);
    else labeller.select(wasAlone ? null : id);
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
        title={model ? `${standing}, from ${modelName(model)}` : standing}
        onClick={choose}
      >
        {number !== null && (
          <Text span size="xs" c="dimmed" className={classes.number}>
            {number}
          </Text>
        )}
        <Swatch colour={colourOfObject(bench, object)} state={state} />
        <Text span size="sm" truncate flex={1} c={isHidden ? "dimmed" : undefined}>
          {name}
        </Text>
        <Text span size="xs" c="dimmed">
          {number !== null && object.mask ? `${count(areaOf(object))} px` : standing}
        </Text>
      </UnstyledButton>
      <ActionIcon
        {...ICON}
        aria-label={`${isHidden ? "Show" : "Hide"} ${name}`}
        onClick={() => (isHidden ? labeller.reveal(id) : labeller.hide([object]))}
      >
        {isHidden ? <EyeOff size={15} /> : <Eye size={15} />}
      </ActionIcon>
      <ActionIcon
        {...ICON}
        aria-label={`${locked ? "Unlock" : isOffer ? "Dismiss" : "Delete"} ${name}`}
        bg={isHidden ? "transparent" : undefined}
        disabled={isHidden}
        onClick={({ detail }) => {
          if (locked) labeller.commit(withObject(labeller.labels, { ...object, locked: false }));
          // The second half of a double click on the lock would land on the bin.
          else if (detail <= 1 || object.locked !== false) labeller.remove([object]);
        }}
      >
        {locked ? <Lock size={15} /> : <Trash2 size={15} />}
      </ActionIcon>
    </div>
  );
}
