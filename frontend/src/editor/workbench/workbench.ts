import type { LabelClass } from "../../projects/queries";
import type { LabelObject } from "../document/labels";
import type { Box } from "../geometry";
import { Store } from "../store";
import type { Preferences } from "./preferences";

export type Mode = "label" | "quick" | "review";

interface BenchState {
  readonly mode: Mode;
  readonly classes: readonly LabelClass[];
  /** The model that the person picked; null for the live ones. */
  readonly model: string | null;
  /** Every click and stroke is negative, for a pen or finger that has no right button. */
  readonly removes: boolean;
  /** Space is held. */
  readonly pans: boolean;
  readonly masksHidden: boolean;
  readonly showsGaps: boolean;
  /** In a sequence: objects of the neighbouring frame, to be shown faintly. */
  readonly ghosts: readonly LabelObject[];
  /** The object that was selected on another frame, and is missing from this one. The next one drawn is that. */
  readonly continued: LabelObject | null;
  /** One line about the last thing that did not go as asked. */
  readonly notice: string | null;
  readonly dialog: "keys" | "history" | "sendBack" | "finish" | null;
}

const UNKNOWN_CLASS_COLOUR = "#868e96";

export function colourOf(classes: readonly LabelClass[], classId: number | undefined): string {
  return classes.find(({ id }) => id === classId)?.color ?? UNKNOWN_CLASS_COLOUR;
}

/** What stays the same from one image to the next. */
export class Workbench extends Store<BenchState> {
  constructor(
    readonly preferences: Store<Preferences>,
    mode: Mode,
    /** Models look at what the person is looking at. */
    readonly camera: { readonly partInView: Box | null },
  ) {
    super({
      mode,
      classes: [],
      model: null,
      removes: false,
      pans: false,
      masksHidden: false,
      showsGaps: false,
      ghosts: [],
      continued: null,
      notice: null,
      dialog: null,
    });
  }

  /** The class of the next object. */
  get classId(): number | undefined {
    const { classes } = this.state;
    return (classes.find(({ id }) => id === this.preferences.state.classId) ?? classes.at(0))?.id;
  }

  tell(notice: string | null): void {
    if (notice !== this.state.notice) this.set({ notice });
  }
}
