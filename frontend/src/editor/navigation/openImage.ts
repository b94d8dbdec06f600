import type { ImageSource } from "../canvas/imageSource";
import type { Autosave } from "../saving/autosave";
import type { ImageDetails } from "../server";
import type { Workbench } from "../workbench/workbench";
import { createTools } from "../tools";
import { Labeller } from "../labelling/labeller";
import { Offers } from "../labelling/offers";
import { Prompter } from "../labelling/prompter";

/** The open image and all that belongs to it. A model's reply goes to the one that asked, never to another. */
export type OpenImage = Readonly<ReturnType<typeof createOpenImage>>;

export function createOpenImage(
  image: ImageDetails,
  source: ImageSource,
  autosave: Autosave,
  bench: Workbench,
  isSeen: () => boolean,
) {
  const { document, effort } = autosave;
  const prompter = new Prompter(image.id, document, bench);
  const labeller = new Labeller(image, document, prompter, bench, isSeen);
  const offers = new Offers(autosave, bench);
  const tools = createTools(labeller, document);
  const stepAtOpening = document.state.step;
  const isEdited = () => document.state.step !== stepAtOpening;
  /** Ends an unfinished gesture. A polygon with enough corners is kept, since it may be minutes of work. */
  function settleGesture(): void {
    for (const tool of Object.values(tools)) {
      tool.finish?.();
      tool.cancel();
    }
  }
  return {
    image,
    source,
    autosave,
    document,
    effort,
    prompter,
    offers,
    labeller,
    tools,
    isEdited,
    settleGesture,
  };
}
