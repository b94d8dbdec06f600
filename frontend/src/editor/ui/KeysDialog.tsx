import { Group, Kbd, SimpleGrid, Stack, Switch, Text, Title } from "@mantine/core";

import { Dialog } from "../../components/Dialog";
import { CLASS_KEYS, COMMAND_GROUPS, OBJECT_COMMANDS } from "../input/commands";
import { SEQUENCE_COMMANDS } from "../input/sequenceCommands";
import { useEditor, useStore } from "./useStore";

type Groups = Record<string, readonly { label: string; keys: readonly string[] }[]>;

const POINTER_GESTURES: Groups = {
  Tools: [
    { label: "Negative click, or cut out", keys: ["Right-click", "Alt+click"] },
    { label: "Resize the last box", keys: ["Shift+drag"] },
    { label: "Remove a point", keys: ["Click it"] },
  ],
  "Crowded images": [
    { label: "Select several", keys: ["Shift+click"] },
    { label: "Lasso, with Select", keys: ["Drag"] },
  ],
  View: [
    { label: "Pan", keys: ["Space+drag", "Middle button"] },
    { label: "Zoom at the cursor", keys: ["Ctrl+wheel", "Pinch"] },
  ],
  Sequence: [
    { label: "Move between frames", keys: ["Wheel"] },
    { label: "Select a range, in the strip", keys: ["Shift+drag"] },
  ],
};
const SEQUENCE_GROUPS: Groups = {
  Sequence: Object.values(SEQUENCE_COMMANDS),
  ...COMMAND_GROUPS,
  Objects: COMMAND_GROUPS.Objects.filter((command) => command !== OBJECT_COMMANDS.step),
};

export function KeysDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const { showsHints } = useStore(editor.bench.preferences);
  return (
    <Dialog onClose={onClose} title="Keys" size="52rem">
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing={40} verticalSpacing="lg">
        {Object.entries(editor.sequence ? SEQUENCE_GROUPS : COMMAND_GROUPS).map(([title, commands]) => (
          <Stack key={title} gap={4}>
            <Title order={3}>{title}</Title>
            {[...commands, ...(POINTER_GESTURES[title] ?? [])].map(({ label, keys }) => (
              <Group key={label} gap={4} wrap="nowrap">
                <Text size="sm" flex={1}>
                  {label}
                </Text>
                {(keys === CLASS_KEYS ? ["1 … 9", "0"] : keys).map((key) => (
                  <Kbd key={key} size="xs">
                    {key === "Ctrl+wheel" && !editor.sequence ? "Wheel" : key}
                  </Kbd>
                ))}
              </Group>
            ))}
          </Stack>
        ))}
      </SimpleGrid>
      <Switch
        mt="lg"
        label="Show hints under the image"
        checked={showsHints}
        onChange={(event) => editor.bench.preferences.set({ showsHints: event.currentTarget.checked })}
      />
    </Dialog>
  );
}
