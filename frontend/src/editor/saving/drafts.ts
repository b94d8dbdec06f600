import type { Changes } from "../document/changes";
import type { Spent } from "../server";

/** Work that the server has not acknowledged. It holds only what changed, so it is small. */
export interface Draft {
  readonly imageId: number;
  readonly imageName?: string;
  readonly changes: Changes;
  readonly spent: Spent;
  readonly writtenAt: number;
}

export type StoredDraft = Draft & { readonly writer: string };

const FORMAT = 1;

function store(key: string, value: string): boolean {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

/**
 * One person's drafts in this browser. They are in localStorage because it writes before the call returns, and a
 * closing tab gives no time for more. Each writer has a key of its own, so two tabs never overwrite each other.
 */
export class Drafts {
  private readonly prefix: string;
  private readonly handOverKey: string;

  constructor(userId: number) {
    this.prefix = `fewmask.draft.${FORMAT}.${userId}.`;
    this.handOverKey = `fewmask.handOver.${userId}`;
  }

  /** Says whether the browser had room. */
  write(writer: string, draft: Draft): boolean {
    return store(this.prefix + writer, JSON.stringify(draft));
  }

  remove(writer: string): void {
    localStorage.removeItem(this.prefix + writer);
  }

  /** Oldest first. */
  allBut(writers: readonly string[]): StoredDraft[] {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => key.slice(this.prefix.length))
      .filter((writer) => !writers.includes(writer))
      .flatMap((writer) => {
        // Another tab may have just removed it.
        const stored = localStorage.getItem(this.prefix + writer);
        return stored === null ? [] : { ...(JSON.parse(stored) as Draft), writer };
      })
      .sort((a, b) => a.writtenAt - b.writtenAt);
  }

  /** Tells the other tabs, by a `storage` event, that this one is closing with work unsent. */
  handOver(): void {
    store(this.handOverKey, String(Date.now()));
  }

  isHandOver(changedKey: string | null): boolean {
    return changedKey === this.handOverKey;
  }
}
