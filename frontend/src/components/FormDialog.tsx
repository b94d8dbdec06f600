import { Button, Group, Modal, Stack } from "@mantine/core";
import { type FormEvent, type ReactNode, useEffect, useState } from "react";

import { ErrorNotice } from "./ErrorNotice";

interface FormProps {
  /** The mutation that submitting runs: its wait and its refusal show in the form. */
  action: { isPending: boolean; error: Error | null };
  submitLabel: string;
  onSubmit: () => void;
  onCancel?: () => void;
  disabled?: boolean;
  danger?: boolean;
  wideButton?: boolean;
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
    </form>
  );
}

interface DialogProps {
  title: string;
  size?: string;
  onClose: () => void;
  /** Closing would lose work, so a stray Esc must not do it. */
  locked?: boolean;
  children: ReactNode;
}

/** Mount it to open it, so that its fields start afresh each time. */
export function Dialog({ children, locked, ...props }: DialogProps) {
  useFocusReturn();
  return (
    <Modal
      opened
      returnFocus={false}
      closeOnClickOutside={false}
      closeOnEscape={!locked}
      withCloseButton={!locked}
      {...props}
    >
      {children}
    </Modal>
  );
}

export function FormDialog({ title, size, onClose, ...form }: DialogProps & FormProps) {
  return (
    <Dialog title={title} size={size} onClose={onClose}>
      <Form {...form} onCancel={onClose} />
    </Dialog>
  );
}

/** Mantine hands the focus back only from a dialog that stays mounted. */
function useFocusReturn(): void {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
}
