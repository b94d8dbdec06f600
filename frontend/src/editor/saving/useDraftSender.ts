import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

import { useMe } from "../../auth/session";
import { notify } from "../../components/notify";
import { Drafts } from "./drafts";
import { Outbox } from "./outbox";

/** For pages other than the editor: sends the work that a closed tab left, before it is missed in an export. */
export function useDraftSender(): void {
  const userId = useMe().id;
  const queryClient = useQueryClient();
  useEffect(() => {
    const outbox = new Outbox(new Drafts(userId), (imageId) => ({
      clashed: () =>
        notify(`Your unsent work on image ${imageId} met someone else's changes. Theirs are in its history.`),
      saved: () => void queryClient.invalidateQueries(),
    }));
    const page = new AbortController();
    const send = () => void outbox.sendDrafts(page.signal);
    window.addEventListener("online", send, { signal: page.signal });
    send();
    return () => {
      page.abort();
      outbox.close();
    };
  }, [userId, queryClient]);
}
