import { Group, Kbd, SimpleGrid, Stack, Switch, Text, Title } from "@mantine/core";

import { Dialog } from "../../components/Dialog";
import { CLASS_KEYS, COMMAND_GROUPS } from "../input/commands";
import { useEditor, useStore } from "./useStore";

const POINTER_GESTURES: Record<string, readonly { label: string; keys: readonly string[] }[]> = {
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
    { label: "Zoom at the cursor", keys: ["Wheel", "Pinch"] },
  ],
};

export function KeysDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const { showsHints } = useStore(editor.bench.preferences);
  return (
    <Dialog onClose={onClose} title="Keys" size="52rem">
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing={40} verticalSpacing="lg">
        {Object.entries(COMMAND_GROUPS).map(([title, commands]) => (
          <Stack key={title} gap={4}>
            <Title order={3}>{title}</Title>
            {[...commands, ...(POINTER_GESTURES[title] ?? [])].map(({ label, keys }) => (
              <Group key={label} gap={4} wrap="nowrap">
                <Text size="sm" flex={1}>
                  {label}
                </Text>
                {(keys === CLASS_KEYS ? ["1 … 9", "0"] : keys).map((key) => (
                  <Kbd key={key} size="xs">
                    {key}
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
