import { createContext, use, useSyncExternalStore } from "react";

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

export function useStore<State extends object>(store: Store<State>): State {
  return useSyncExternalStore(store.subscribe, () => store.state);
}
