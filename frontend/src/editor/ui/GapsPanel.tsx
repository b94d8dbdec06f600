import { CloseButton, Group, Text } from "@mantine/core";

import { count } from "../../components/format";
import { CROWD_COMMANDS } from "../input/commands";
import { gapsOf } from "../labelling/freePixels";
import { area } from "../mask/mask";
import type { OpenImage } from "../navigation/openImage";
import { CommandButton } from "./CommandButton";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

export function GapsPanel({ openImage: { labeller, document, image } }: { openImage: OpenImage }) {
  const { bench } = useEditor();
  useStore(document);
  if (!useStore(bench).showsGaps) return null;
  const pixels = area(gapsOf(labeller));
  const percent = ((100 * pixels) / (image.width * image.height)).toFixed(1);
  return (
    <section className={classes.section} aria-label="Gaps">
      <Group justify="space-between" wrap="nowrap">
        <Text size="xs">{pixels > 0 ? `Gaps: ${count(pixels)} px, ${percent}%` : "No gaps"}</Text>
        <CloseButton size="sm" aria-label="Hide the gaps" onClick={() => bench.set({ showsGaps: false })} />
      </Group>
      {pixels > 0 && <CommandButton command={CROWD_COMMANDS.fillGaps} />}
    </section>
  );
}
