import { Button, Group, Popover, Stack, Text } from "@mantine/core";
import { Check, CloudOff, Ellipsis, TriangleAlert } from "lucide-react";

import type { Autosave } from "../saving/autosave";
import { useEditor, useStore } from "./useStore";

function Problem({ autosave }: { autosave: Autosave }) {
  const editor = useEditor();
  const { status, problem, isSafe } = autosave.state;
  const isOpen = autosave === editor.sheet?.autosave;
  return (
    <Stack gap={6}>
      <Text size="sm">
        <b>{isOpen ? "This image" : `Image ${autosave.imageId}`}:</b> {problem}{" "}
        {isSafe
          ? "Your work is kept in this browser until it is saved."
          : "This browser's storage is full, so keep this tab open until it is saved."}
      </Text>
      <Group gap="xs">
        <Button size="compact-xs" variant="default" onClick={() => void autosave.flush()}>
          Try now
        </Button>
        {status === "refused" && (
          <Button size="compact-xs" variant="subtle" color="red" onClick={() => autosave.discard()}>
            Discard these changes
          </Button>
        )}
      </Group>
    </Stack>
  );
}

/** Speaks for every image with unsent work, not only the open one. */
export function SaveIndicator() {
  const { unsaved } = useStore(useEditor().outbox);
  const failed = unsaved.filter(({ state }) => state.problem !== null);
  const isRefused = failed.some(({ state }) => state.status === "refused");
  const isSafe = failed.every(({ state }) => state.isSafe);
  return (
    <Group role="status" data-testid="save-state" miw={76} gap={6} wrap="nowrap">
      {failed.length === 0 ? (
        <>
          {unsaved.length > 0 ? (
            <Ellipsis size={15} />
          ) : (
            <Check size={15} color="var(--mantine-color-anchor)" />
          )}
          <Text size="sm" c="dimmed">
            {unsaved.length > 0 ? "Saving" : "Saved"}
          </Text>
        </>
      ) : (
        <Popover width={340} shadow="md" trapFocus returnFocus>
          <Popover.Target>
            <Button
              size="compact-sm"
              variant="light"
              color={isRefused || !isSafe ? "red" : "yellow"}
              leftSection={isRefused ? <TriangleAlert size={15} /> : <CloudOff size={15} />}
            >
              {isRefused || !isSafe ? "Not saved" : "Kept in this browser"}
            </Button>
          </Popover.Target>
          <Popover.Dropdown mah="60vh" style={{ overflowY: "auto" }}>
            <Stack>
              {failed.map((autosave) => (
                <Problem key={autosave.imageId} autosave={autosave} />
              ))}
            </Stack>
          </Popover.Dropdown>
        </Popover>
      )}
    </Group>
  );
}
