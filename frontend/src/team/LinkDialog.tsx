import { type ReactNode, useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Dialog } from "../components/Dialog";
import { fromNow } from "../components/format";
import { ShownOnce } from "../components/ShownOnce";

export function OneTimeLink({ link, onClose }: { link: Schemas["NewLink"]; onClose: () => void }) {
  return (
    <ShownOnce label="Link" value={window.location.origin + link.path} onClose={onClose}>
      Send it to the person yourself. It works once, ends {fromNow(link.expires_at)}, and is shown only now.
    </ShownOnce>
  );
}

/** Returns the dialog to render, and the function that makes a person's password reset link and opens it. */
export function useResetLink(): [ReactNode, (user_id: number, username: string) => void] {
  const [username, setUsername] = useState("");
  const create = useAction((user_id: number) =>
    unwrap(api.POST("/api/users/{user_id}/reset-link", { params: { path: { user_id } } })),
  );
  const dialog = create.data && (
    <Dialog title={`Password reset for ${username}`} onClose={create.reset}>
      <OneTimeLink link={create.data} onClose={create.reset} />
    </Dialog>
  );
  function open(userId: number, name: string) {
    setUsername(name);
    create.mutate(userId);
  }
  return [dialog, open];
}
