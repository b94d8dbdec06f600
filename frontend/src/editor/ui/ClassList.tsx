import { ActionIcon, Group, Kbd, Stack, Text, TextInput, Title, UnstyledButton } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useState } from "react";

import { CLASS_KEYS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import classes from "./editor.module.css";
import { NewClassForm } from "./NewClassForm";
import { Swatch } from "./Swatch";
import { useEditor, useStore } from "./useStore";

/** From this many classes on, the list can be searched. */
const MANY = 12;

export function ClassList({
  openImage: { labeller, image },
  mayAdd,
}: {
  openImage: OpenImage;
  mayAdd: boolean;
}) {
  const { bench } = useEditor();
  const all = useStore(bench).classes;
  useStore(bench.preferences);
  const [isAdding, setAdding] = useState(false);
  const [search, setSearch] = useState("");
  const current = all.find(({ id }) => id === bench.classId);
  if (all.length === 0) return null;
  return (
    <section className={classes.section} aria-label="Classes">
      <Group justify="space-between">
        <Title order={2} size="sm">
          Class
        </Title>
        {mayAdd && (
          <ActionIcon
            variant="subtle"
            color="gray"
            size="sm"
            mr={6}
            aria-label="Add a class"
            aria-expanded={isAdding}
            onClick={() => setAdding(!isAdding)}
          >
            {isAdding ? <X size={16} /> : <Plus size={16} />}
          </ActionIcon>
        )}
      </Group>
      {isAdding && <NewClassForm projectId={image.project_id} onAdded={() => setAdding(false)} />}
      {all.length >= MANY && (
        <TextInput
          size="xs"
          aria-label="Find a class"
          placeholder="Find a class"
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      <Stack gap={0} mah="28vh" style={{ overflowY: "auto" }}>
        {all.map(
          ({ id, name, color }, i) =>
            name.toLowerCase().includes(search.toLowerCase()) && (
              <div key={id} className={classes.row} data-chosen={id === current?.id || undefined}>
                <UnstyledButton
                  className={classes.rowButton}
                  aria-pressed={id === current?.id}
                  onClick={() => labeller.setClass(id)}
                >
                  <Swatch colour={color} />
                  <Text span size="sm" truncate flex={1}>
                    {name}
                  </Text>
                  {i < CLASS_KEYS.length && (
                    <Kbd size="xs" aria-hidden>
                      {CLASS_KEYS[i]}
                    </Kbd>
                  )}
                </UnstyledButton>
              </div>
            ),
        )}
      </Stack>
      {current?.instructions && (
        <Text
          size="xs"
          c="dimmed"
          mah="8rem"
          tabIndex={0}
          style={{ whiteSpace: "pre-wrap", overflowY: "auto", overflowWrap: "anywhere" }}
        >
          {current.instructions}
        </Text>
      )}
    </section>
  );
}
