import { Button, Group, Stack, Text } from "@mantine/core";
import { useState } from "react";

import { Dialog } from "../../components/Dialog";
import type { OpenSequence } from "../sequence/openSequence";
import { doubtsOf } from "../sequence/wholeVerdicts";
import { useEditor } from "./useStore";

export function FinishDialog({ sequence, onClose }: { sequence: OpenSequence; onClose: () => void }) {
  const { verdicts } = useEditor();
  const [doubts] = useState(() => doubtsOf(sequence));
  const { word } = sequence.frames;
  function finish(): void {
    onClose();
    void verdicts.finishSequence(sequence);
  }
  return (
    <Dialog title={`Finish every ${word}?`} onClose={onClose}>
      <Stack gap="sm">
        {doubts.map((doubt) => (
          <Text key={doubt} size="sm">
            {doubt}
          </Text>
        ))}
        <Text size="sm" c="dimmed">
          Shift+Enter finishes one {word}, and F goes on without finishing.
        </Text>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button onClick={finish} data-autofocus>
            Finish
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
