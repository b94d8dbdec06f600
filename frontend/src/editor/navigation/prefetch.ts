import { prepareImage } from "../server";
import type { Library } from "./library";
import type { Navigator } from "./navigator";

/** Has the browser fetch the open image's neighbours, and the server encode it and the next ones for the models. */
export async function prefetch(
  imageId: number,
  navigator: Navigator,
  library: Library,
  asksModels: boolean,
  isStillWanted: () => boolean,
): Promise<void> {
  if (asksModels) prepareImage(imageId).catch(() => {});
  // In turn, since one request to the gallery answers both.
  const ahead = await navigator.ahead(imageId);
  const behind = await navigator.before(imageId);
  await library.keep([imageId, ...ahead, ...(behind === null ? [] : [behind])], isStillWanted);
  for (const next of ahead) if (asksModels && isStillWanted()) await prepareImage(next);
}
