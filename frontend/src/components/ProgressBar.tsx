import { Button, Group, Progress, Stack, Text } from "@mantine/core";

import { duration } from "./format";
import { Message } from "./Message";

interface Props {
  label: string;
  fraction: number;
  message: string;
  secondsLeft?: number | null;
  onCancel?: () => void;
}

export function ProgressBar({ label, fraction, message, secondsLeft, onCancel }: Props) {
  const percent = Math.floor(100 * fraction);
  return (
    <Group wrap="nowrap" align="flex-end">
      <Stack gap={6} flex={1} miw={0}>
        <Group justify="space-between" gap="xs" wrap="nowrap" align="flex-end">
          <Text size="sm" miw={0} style={{ overflowWrap: "anywhere" }}>
            <Message>{message}</Message>
          </Text>
          <Text size="sm" c="dimmed" style={{ whiteSpace: "nowrap", fontVariantNumeric: "tabular-nums" }}>
            {percent}%{secondsLeft != null && ` · about ${duration(secondsLeft)} left`}
          </Text>
        </Group>
        <Progress value={percent} aria-label={label} transitionDuration={500} />
      </Stack>
      {onCancel && (
        <Button variant="default" size="xs" onClick={onCancel}>
          Cancel
        </Button>
      )}
    </Group>
  );
}
