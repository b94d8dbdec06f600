import { createContext, use, useCallback, useSyncExternalStore } from "react";

import type { Outbox } from "../saving/outbox";
import type { Editor } from "../session/editor";
import type { Store } from "../store";

export const EditorContext = createContext<Editor | null>(null);
export const OutboxContext = createContext<Outbox | null>(null);

export function useOutbox(): Outbox {
  return use(OutboxContext)!;
}

export function useEditor(): Editor {
  return use(EditorContext)!;
}

/** The components that have not been told of a change yet. */
const held = new Set<() => void>();

function release(): void {
  const listeners = [...held];
  held.clear();
  for (const listener of listeners) listener();
}

/** While the person moves between frames, the canvas is painted first: the panels take longer than it does. */
export function useStore<State extends object>(store: Store<State>): State {
  const pager = use(EditorContext)?.pager;
  const subscribe = useCallback(
    (listener: () => void) => {
      const stop = store.subscribe(() => {
        held.add(listener);
        if (!pager?.wantedFrame) release();
        else if (held.size === 1) requestAnimationFrame(() => setTimeout(release));
      });
      return () => {
        stop();
        held.delete(listener);
      };
    },
    [pager, store],
  );
  return useSyncExternalStore(subscribe, () => store.state);
}
