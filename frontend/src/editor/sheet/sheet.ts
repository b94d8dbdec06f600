import type { Picture } from "../canvas/picture";
import type { Autosave } from "../saving/autosave";
import type { ImageDetails } from "../server";
import type { Workbench } from "../session/workbench";
import { createTools } from "../tools";
import { Labeller } from "./labeller";
import { Prompter } from "./prompter";

/** The open image and all that belongs to it. Replies go to their own sheet, so none can land on another image. */
export type Sheet = Readonly<ReturnType<typeof openSheet>>;

export function openSheet(image: ImageDetails, picture: Picture, autosave: Autosave, bench: Workbench) {
  const { document, effort } = autosave;
  const prompter = new Prompter(image.id, document, bench);
  const labeller = new Labeller(image, document, prompter, bench);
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
  return { image, picture, autosave, document, effort, prompter, labeller, tools, isEdited, settleGesture };
}
