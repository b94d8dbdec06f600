import { useEffect, useState } from "react";
import { Outlet } from "react-router";

import { useMe } from "../../auth/session";
import { Drafts } from "../saving/drafts";
import { keepSending } from "../saving/keepSending";
import { Outbox } from "../saving/outbox";
import { OutboxContext } from "./useStore";

/** Lies round every signed-in page, so that saving goes on, and shows, after the editor has closed. */
export function OutboxProvider() {
  const userId = useMe().id;
  const [outbox] = useState(() => new Outbox(new Drafts(userId)));
  useEffect(() => {
    const mounted = new AbortController();
    keepSending(outbox, mounted.signal);
    return () => mounted.abort();
  }, [outbox]);
  return (
    <OutboxContext value={outbox}>
      <Outlet />
    </OutboxContext>
  );
}
