import { Button, Group, Popover, Stack, Text } from "@mantine/core";
import { Check, CloudOff, Ellipsis, TriangleAlert } from "lucide-react";

import type { Unsent } from "../saving/outbox";
import { useOutbox, useStore } from "./useStore";

function Problem({ work }: { work: Unsent }) {
  const { status, problem, isSafe } = work.state;
  return (
    <Stack gap={6}>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        <b>{work.image.name ?? "An image"}:</b> {problem}{" "}
        {isSafe
          ? "Your work is kept in this browser until it is saved."
          : "This browser's storage is full, so keep this tab open until it is saved."}
      </Text>
      <Group gap="xs">
        <Button size="compact-xs" variant="default" onClick={() => void work.flush()}>
          Try now
        </Button>
        {status === "refused" && (
          <Button size="compact-xs" variant="subtle" color="red" onClick={() => work.discard()}>
            Discard these changes
          </Button>
        )}
      </Group>
    </Stack>
  );
}

/** Speaks for every image with unsent work, in any tab. */
export function SaveIndicator() {
  const { unsent } = useStore(useOutbox());
  const failed = unsent.filter(({ state }) => state.problem !== null);
  const isRefused = failed.some(({ state }) => state.status === "refused");
  const isSafe = failed.every(({ state }) => state.isSafe);
  const trouble = isRefused || !isSafe ? "Not saved" : "Kept in this browser";
  return (
    <Group role="status" data-testid="save-state" miw={{ xs: 76 }} gap={6} wrap="nowrap">
      {failed.length === 0 ? (
        <>
          {unsent.length > 0 ? (
            <Ellipsis size={15} />
          ) : (
            <Check size={15} color="var(--mantine-color-anchor)" />
          )}
          <Text size="sm" c="dimmed" visibleFrom="xs">
            {unsent.length > 0 ? "Saving" : "Saved"}
          </Text>
        </>
      ) : (
        <Popover width={340} shadow="md" trapFocus returnFocus>
          <Popover.Target>
            <Button
              size="compact-sm"
              variant="light"
              color={isRefused || !isSafe ? "red" : "yellow"}
              aria-label={trouble}
            >
              {isRefused ? <TriangleAlert size={15} /> : <CloudOff size={15} />}
              <Text span inherit ml={8} visibleFrom="xs">
                {trouble}
              </Text>
            </Button>
          </Popover.Target>
          <Popover.Dropdown mah="60vh" style={{ overflowY: "auto" }}>
            <Stack>
              {failed.map((work) => (
                <Problem key={work.writer} work={work} />
              ))}
            </Stack>
          </Popover.Dropdown>
        </Popover>
      )}
    </Group>
  );
}
