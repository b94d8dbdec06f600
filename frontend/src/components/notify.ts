import { notifications } from "@mantine/notifications";
import type { ReactNode } from "react";

const closeButtonProps = { "aria-label": "Dismiss" };

export function notify(message: ReactNode): void {
  notifications.show({ message, closeButtonProps, withBorder: true, autoClose: 6000 });
}

export function notifyError(error: Error): void {
  notifications.show({
    message: error.message,
    color: "red",
    closeButtonProps,
    withBorder: true,
    autoClose: 12000,
  });
}
