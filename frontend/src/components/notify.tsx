import { Button, Group } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import type { ReactNode } from "react";

import { Message } from "./Message";

const LOOK = { closeButtonProps: { "aria-label": "Dismiss" }, withBorder: true };
const LONG_MS = 12_000;

export function notify(message: ReactNode): void {
  notifications.show({ ...LOOK, message, autoClose: LONG_MS / 2 });
}

export function notifyError(error: Error): void {
  notifications.show({
    ...LOOK,
    message: <Message>{error.message}</Message>,
    color: "red",
    autoClose: LONG_MS,
  });
}

export function offerUndo(message: string, undo: () => Promise<unknown>): void {
  const id = notifications.show({
    ...LOOK,
    autoClose: LONG_MS,
    message: (
      <Group justify="space-between" wrap="nowrap">
        {message}
        <Button
          variant="default"
          size="xs"
          flex="none"
          onClick={() => {
            notifications.hide(id);
            undo().catch(notifyError);
          }}
        >
          Undo
        </Button>
      </Group>
    ),
  });
}
