import type { ReactNode } from "react";

import { signOut } from "../auth/session";
import { useConfirm } from "../components/ConfirmDialog";
import { plural } from "../components/format";
import { notifyError } from "../components/notify";
import { useOutbox } from "../editor/ui/useStore";

/** Returns the dialog to render, and the function that signs out, asking first if work is unsent. */
export function useSignOut(): [ReactNode, () => void] {
  const outbox = useOutbox();
  const [dialog, confirm] = useConfirm();
  function begin(): void {
    const images = new Set(outbox.state.unsent.map(({ image }) => image.id)).size;
    if (images === 0) return void signOut().catch(notifyError);
    void outbox.sendAll();
    confirm({
      title: "Some work is not saved yet",
      message: `Your work on ${plural(images, "image")} has not reached the server. If you sign out now, it is sent only when you next sign in with this browser.`,
      confirmLabel: "Sign out anyway",
      run: signOut,
    });
  }
  return [dialog, begin];
}
