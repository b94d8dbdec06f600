import { Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";

import { useAction } from "../api/useAction";
import { FormDialog } from "./FormDialog";

export interface Confirmation {
  title: string;
  message: ReactNode;
  confirmLabel: string;
  /** For what cannot be undone: the person types this first. */
  mustType?: string;
  /** Nothing is lost by it. */
  harmless?: boolean;
  run: () => Promise<unknown>;
}

function ConfirmDialog({
  title,
  message,
  confirmLabel,
  mustType,
  harmless,
  run,
  onClose,
}: Confirmation & { onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const action = useAction(run, { onSuccess: onClose, inline: true });
  return (
    <FormDialog
      title={title}
      onClose={onClose}
      action={action}
      onSubmit={action.mutate}
      submitLabel={confirmLabel}
      disabled={mustType !== undefined && typed.trim() !== mustType}
      danger={!harmless}
    >
      <Text size="sm">{message}</Text>
      {mustType !== undefined && (
        <TextInput
          label={`Type “${mustType}” to confirm`}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
          autoComplete="off"
          data-autofocus
        />
      )}
    </FormDialog>
  );
}

/** Returns the dialog to render, and the function that opens it. */
export function useConfirm(): [ReactNode, (confirmation: Confirmation) => void] {
  const [asked, ask] = useState<Confirmation | null>(null);
  return [asked && <ConfirmDialog {...asked} onClose={() => ask(null)} />, ask];
}
