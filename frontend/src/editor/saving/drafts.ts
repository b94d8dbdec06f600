import type { Changes } from "../document/changes";
import type { Spent } from "./effort";

/** Work that the server has not acknowledged. It holds only what changed, so it is small. */
export interface Draft {
  readonly imageId: number;
  readonly changes: Changes;
  readonly spent: Spent;
  readonly writtenAt: number;
}

const FORMAT = 1;

/**
 * One person's drafts in this browser. They are in localStorage because it writes before the call returns, and a
 * closing tab gives no time for more. Each writer has a key of its own, so two tabs never overwrite each other.
 */
export class Drafts {
  private readonly prefix: string;

  constructor(userId: number) {
    this.prefix = `fewmask.draft.${FORMAT}.${userId}.`;
  }

  /** Says whether the browser had room. */
  write(writer: string, draft: Draft): boolean {
    try {
      localStorage.setItem(this.prefix + writer, JSON.stringify(draft));
      return true;
    } catch {
      return false;
    }
  }

  has(writer: string): boolean {
    return localStorage.getItem(this.prefix + writer) !== null;
  }

  remove(writer: string): void {
    localStorage.removeItem(this.prefix + writer);
  }

  /** Oldest first. */
  all(): (Draft & { writer: string })[] {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => ({
        ...(JSON.parse(localStorage.getItem(key)!) as Draft),
        writer: key.slice(this.prefix.length),
      }))
      .sort((a, b) => a.writtenAt - b.writtenAt);
  }
}
