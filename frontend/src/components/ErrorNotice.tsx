import { Alert, Button, Group, Text } from "@mantine/core";
import { CircleAlert } from "lucide-react";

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
          {error.message}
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
