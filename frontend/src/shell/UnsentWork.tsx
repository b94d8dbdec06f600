import { useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";

import { SaveIndicator } from "../editor/ui/SaveIndicator";
import { useOutbox, useStore } from "../editor/ui/useStore";

/** The editor's save state, for as long as the server lacks some work: an export made now would lack it too. */
export function UnsentWork() {
  const outbox = useOutbox();
  const queryClient = useQueryClient();
  useEffect(() => outbox.onSaved(() => void queryClient.invalidateQueries()), [outbox, queryClient]);
  return useStore(outbox).unsent.length > 0 && <SaveIndicator />;
}
