import { Button, Group, NativeSelect, Text, Title } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Eye, EyeOff } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";

import { count, plural } from "../../components/format";
import { areaOf, type LabelObject } from "../document/labels";
import { VIEW_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import { CommandIcon } from "./CommandButton";
import classes from "./editor.module.css";
import { ObjectRow } from "./ObjectRow";
import { useEditor, useStore } from "./useStore";

const ROW_HEIGHT = 32;
/** From this many objects on, the list has numbers and areas, and can be sorted. */
export const MANY_OBJECTS = 8;

/** Each gives what is sorted on, lowest first. Equal ones stay in the order of their numbers. */
const ORDERS: Record<string, (object: LabelObject) => number> = {
  "By number": () => 0,
  Largest: (object) => -areaOf(object),
  Smallest: areaOf,
  "By class": ({ class_id }) => class_id,
  "Least sure": ({ state, score }) => (state === "suggested" ? (score ?? 1) : 2),
};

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
        onClick={() => openImage.labeller.giveClass(orphans, heir.id)}
      >
        Move to {heir.name}
      </Button>
    </>
  );
}

export function ObjectList({ openImage }: { openImage: OpenImage }) {
  const { masksHidden } = useStore(useEditor().bench);
  const { selectedId } = useStore(openImage.labeller);
  useStore(openImage.document);
  const { objects } = openImage.labeller;
  const hasMany = objects.length >= MANY_OBJECTS;
  const [order, setOrder] = useState("By number");
  const sorted = useMemo(
    () =>
      objects
        .map((object, i) => ({ object, number: i + 1, rank: hasMany ? ORDERS[order](object) : 0 }))
        .sort((a, b) => a.rank - b.rank),
    [objects, order, hasMany],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: objects.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });
  const selectedIndex = sorted.findIndex(({ object }) => object.id === selectedId);
  useEffect(() => {
    if (selectedIndex >= 0) rows.scrollToIndex(selectedIndex);
  }, [rows, selectedIndex]);

  return (
    <section className={classes.section} style={{ flex: "1 1 0", minHeight: "10rem" }} aria-label="Objects">
      <Group gap={2} my={-6} wrap="nowrap">
        <Title order={2} size="sm" flex={1}>
          Objects{" "}
          <Text span inherit c="dimmed" fw={400}>
            {count(objects.length)}
          </Text>
        </Title>
        {hasMany && (
          <NativeSelect
            size="xs"
            aria-label="Order of the list"
            data={Object.keys(ORDERS)}
            value={order}
            onChange={({ currentTarget }) => {
              setOrder(currentTarget.value);
              // A focused list would take the tools' letter keys for its own.
              currentTarget.blur();
            }}
          />
        )}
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
            <ObjectRow
              key={sorted[index].object.id}
              openImage={openImage}
              object={sorted[index].object}
              number={hasMany ? sorted[index].number : null}
              top={start}
            />
          ))}
        </div>
      </div>
    </section>
  );
}
