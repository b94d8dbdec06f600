import type { MouseEvent } from "react";

import { notifyError } from "../components/notify";
import { send } from "./client";
import { refusal } from "./errors";

async function askThenSave({ href, download }: HTMLAnchorElement): Promise<void> {
  const response = await send(new Request(href));
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  // The browser fetches it again by itself, so that a file of any size goes straight to the disk.
  await response.body?.cancel();
  Object.assign(document.createElement("a"), { href, download }).click();
}

/** The `onClick` of a download link. Left to the browser, a refusal would fail with no word of why. */
export function downloadOrExplain(event: MouseEvent<HTMLAnchorElement>): void {
  event.preventDefault();
  askThenSave(event.currentTarget).catch(notifyError);
}
