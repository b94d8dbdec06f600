import { Alert, Button, Group, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";

import { Message } from "./Message";

interface Props {
  error: { message: string } | null;
  title?: string;
  onRetry?: () => void;
}

export function ErrorNotice({ error, title, onRetry }: Props) {
  if (!error) return null;
  return (
    <Alert color="red" title={title} icon={<CircleAlert size={18} />}>
      <Group justify="space-between" gap="xs">
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          <Message>{error.message}</Message>
        </Text>
        {onRetry && (
          <Button variant="default" size="xs" onClick={onRetry}>
            Try again
          </Button>
        )}
      </Group>
    </Alert>
  );
}
