import type { LabelObject } from "../document/labels";
import type { Box, Position } from "../geometry";
import type { Mask } from "../mask/mask";
import type { Pointer } from "../pointer";

/** What a gesture shows before it is committed. */
export interface Preview {
  readonly newBox?: Box | null;
  /** Stands in for the selected object's box. */
  readonly editedBox?: Box;
  readonly painting?: { readonly object: LabelObject; readonly mask: Mask };
  /** Stands in for the ignored pixels. */
  readonly ignored?: Mask;
  readonly newRegion?: Box | null;
  readonly lasso?: readonly Position[];
  readonly cut?: readonly Position[];
  readonly corners?: readonly Position[];
}

/** A small state machine. A gesture changes the document once, at its end, so it is one undo step. */
export interface Tool {
  readonly preview: Preview;
  /** Whether a gesture is unfinished. */
  readonly isBusy: boolean;
  down(pointer: Pointer): void;
  /** Called only between `down` and `up`. */
  drag(pointer: Pointer): void;
  up(pointer: Pointer): void;
  /** Drops the unfinished gesture. */
  cancel(): void;
  /** Drops the last press alone, in a tool whose gesture has several. */
  stepBack?(): void;
  /** The CSS cursor for a pointer that is hovering. */
  cursor(pointer: Pointer): string;
  /** Completes the unfinished gesture, on Enter. */
  finish?(): void;
}

/** Takes back the last press of an unfinished gesture. */
export function takeBack(tool: Tool): void {
  if (tool.stepBack) tool.stepBack();
  else tool.cancel();
}
