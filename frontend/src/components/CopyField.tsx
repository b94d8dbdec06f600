import { Button, Group, TextInput } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";

export function CopyField({ label, value }: { label: string; value: string }) {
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
