import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";

function CopyField({ label, value }: { label: string; value: string }) {
  const clipboard = useClipboard();
  return (
    <Group align="flex-end" gap="xs" wrap="nowrap">
      <TextInput
        flex={1}
        label={label}
        value={value}
        readOnly
        onFocus={(event) => event.currentTarget.select()}
        styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
        autoFocus
        data-autofocus
      />
      {/* Browsers offer the clipboard only over HTTPS or on localhost; the field selects itself anyway. */}
      {window.isSecureContext && (
        <Button
          variant="default"
          leftSection={clipboard.copied ? <Check size={16} /> : <Copy size={16} />}
          onClick={() => clipboard.copy(value)}
        >
          {clipboard.copied ? "Copied" : "Copy"}
        </Button>
      )}
    </Group>
  );
}

interface Props {
  label: string;
  value: string;
  onClose: () => void;
  /** What to do with it. */
  children: ReactNode;
}

/** A secret, such as a token or a link, that the server will not give again. */
export function ShownOnce({ label, value, onClose, children }: Props) {
  return (
    <Stack>
      <CopyField label={label} value={value} />
      <Text size="sm" c="dimmed">
        {children}
      </Text>
      <Button onClick={onClose} ml="auto">
        Done
      </Button>
    </Stack>
  );
}
