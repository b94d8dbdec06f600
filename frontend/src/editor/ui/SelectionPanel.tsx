import { Group, Text } from "@mantine/core";
import { BringToFront, Lock, Merge, PaintBucket, SendToBack, Sparkles } from "lucide-react";

import { count, plural } from "../../components/format";
import { areaOf } from "../document/labels";
import { CROWD_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import { CommandIcon } from "./CommandButton";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

/** The size of what is selected, and the edits that apply to it. */
export function SelectionPanel({ openImage: { labeller, document } }: { openImage: OpenImage }) {
  useStore(useEditor().bench);
  useStore(document);
  useStore(labeller);
  const { selection, objects } = labeller;
  const area = selection.reduce((sum, object) => sum + areaOf(object), 0);
  if (area === 0) return null;
  const { merge, toBack, toFront, lock, removeSpecks, fillHoles } = CROWD_COMMANDS;
  return (
    <section className={classes.section} style={{ gap: 2, paddingBlock: 6 }} aria-label="Selection">
      <Text size="xs">
        {selection.length > 1 ? plural(selection.length, "object") : "Area"}: {count(area)} px
      </Text>
      <Group gap={0} ml={-8}>
        <CommandIcon command={removeSpecks} icon={Sparkles} />
        <CommandIcon command={fillHoles} icon={PaintBucket} />
        {objects.length > 1 && (
          <>
            <CommandIcon command={toBack} icon={SendToBack} />
            <CommandIcon command={toFront} icon={BringToFront} />
            <CommandIcon command={lock} icon={Lock} isOn={selection.every(({ locked }) => locked)} />
          </>
        )}
        {selection.length > 1 && <CommandIcon command={merge} icon={Merge} />}
      </Group>
    </section>
  );
}
