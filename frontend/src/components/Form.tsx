import { Button, Group, Stack } from "@mantine/core";
import type { FormEvent, ReactNode } from "react";

import { ErrorNotice } from "./ErrorNotice";

const PINNED = {
  pos: "sticky",
  bottom: 0,
  py: "sm",
  mb: "-md",
  bg: "var(--mantine-color-body)",
  style: { zIndex: 3 },
} as const;

export interface FormProps {
  /** The mutation that submitting runs: its wait and its refusal show in the form. */
  action: { isPending: boolean; error: Error | null };
  submitLabel: string;
  onSubmit: () => void;
  onCancel?: () => void;
  disabled?: boolean;
  danger?: boolean;
  wideButton?: boolean;
  /** For a long form: this and the buttons stay in view while the rest scrolls. */
  pinned?: ReactNode;
  children: ReactNode;
}

export function Form({
  action,
  submitLabel,
  onSubmit,
  onCancel,
  disabled,
  danger,
  wideButton,
  pinned,
  children,
}: FormProps) {
  function submit(event: FormEvent) {
    event.preventDefault();
    event.stopPropagation();
    if (!action.isPending && !disabled) onSubmit();
  }
  return (
    <form onSubmit={submit}>
      <Stack gap="md">
        {children}
        <Stack gap="md" {...(pinned ? PINNED : {})}>
          {pinned}
          <ErrorNotice error={action.error} />
          <Group justify={onCancel ? "flex-end" : "flex-start"} gap="xs" grow={wideButton}>
            {onCancel && (
              <Button variant="default" onClick={onCancel}>
                Cancel
              </Button>
            )}
            <Button
              type="submit"
              color={danger ? "red" : undefined}
              loading={action.isPending}
              disabled={disabled}
            >
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </Stack>
    </form>
  );
}
