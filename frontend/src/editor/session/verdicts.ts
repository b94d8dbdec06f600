/** What a person can say of the whole open image. Each goes on to the next. */
import { isGuess } from "../document/labels";
import { reviewImage } from "../server";
import type { Editor } from "./editor";

/** Every object is marked. From a reviewer, that accepts the image. */
export function finish(editor: Editor, acceptsSuggestions: boolean): void {
  const { bench, pager } = editor;
  const sheet = pager.steadySheet;
  if (!sheet || (acceptsSuggestions && !sheet.labeller.readyToAccept())) return;
  sheet.settleGesture();
  const { labeller } = sheet;
  const { objects, complete } = labeller.labels;
  if (bench.state.mode === "review") {
    // Left as a suggestion, the mask of an object that the reviewer added would be missing from exports.
    if (complete && labeller.hasSuggestions) labeller.finish(true);
    return void review(editor, "accept").catch((error: Error) => bench.tell(error.message));
  }
  // One key too many must not turn an image that nobody has looked at into a true negative.
  if (!complete && !objects.some((object) => acceptsSuggestions || !isGuess(object))) {
    return bench.tell("Nothing is marked. Press X if there is nothing here, or F to skip the image.");
  }
  labeller.finish(acceptsSuggestions);
  void pager.next();
}

export function nothingHere({ bench, pager }: Editor): void {
  const sheet = pager.steadySheet;
  if (!sheet || bench.state.mode === "review") return;
  sheet.settleGesture();
  if (!sheet.labeller.labels.objects.every(isGuess)) {
    return bench.tell("This image has marked objects. Delete them first if there is nothing here.");
  }
  sheet.labeller.finish(false);
  void pager.next();
}

/** Throws if the verdict is not stored, as when the image has changed since the reviewer saw it. */
export async function review(
  { options, pager }: Editor,
  verdict: "accept" | "send_back",
  comment = "",
): Promise<void> {
  const sheet = pager.steadySheet;
  if (!sheet) return;
  sheet.settleGesture();
  const decision = verdict === "accept" && sheet.isEdited() ? "fix" : verdict;
  await pager.nextAfter(async () => {
    await reviewImage(sheet.image.id, { revision: await sheet.autosave.savedRevision(), decision, comment });
    options.onCountsChanged();
  });
}
