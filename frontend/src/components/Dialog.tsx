import { Modal } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";

export interface DialogProps {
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

/** Mantine hands the focus back only from a dialog that stays mounted. */
function useFocusReturn(): void {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);
}
