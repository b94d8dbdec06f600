import { Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { BringToFront, Lock, Merge, PaintBucket, ScanSearch, SendToBack, Sparkles } from "lucide-react";

import { count, plural } from "../../components/format";
import { areaOf } from "../document/labels";
import { CROWD_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import { fetchPixelSize } from "../server";
import { CommandIcon } from "./CommandButton";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

const FRESH_MS = 60_000;
const REAL = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/** The size of what is selected, and the edits that apply to it. */
export function SelectionPanel({ openImage: { labeller, document, image } }: { openImage: OpenImage }) {
  useStore(useEditor().bench);
  useStore(document);
  useStore(labeller);
  const { selection, objects } = labeller;
  const area = selection.reduce((sum, object) => sum + areaOf(object), 0);
  const { data: pixel } = useQuery({
    queryKey: ["pixelSize", image.id],
    queryFn: () => fetchPixelSize(image.id),
    enabled: area > 0,
    staleTime: FRESH_MS,
  });
  if (area === 0) return null;
  const real =
    pixel && `${REAL.format(area * pixel.width * pixel.height)} ${pixel.unit.replace("um", "µm")}², `;
  const { findTheRest, merge, toBack, toFront, lock, removeSpecks, fillHoles } = CROWD_COMMANDS;
  return (
    <section className={classes.section} style={{ gap: 2, paddingBlock: 6 }} aria-label="Selection">
      <Text size="xs">
        {selection.length > 1 ? plural(selection.length, "object") : "Area"}: {real}
        {count(area)} px
      </Text>
      <Group gap={0} ml={-8}>
        <CommandIcon command={removeSpecks} icon={Sparkles} />
        <CommandIcon command={fillHoles} icon={PaintBucket} />
        {objects.length > 1 && (
          <>
            <CommandIcon command={findTheRest} icon={ScanSearch} />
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
