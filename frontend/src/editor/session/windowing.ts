import type { ChannelWindow, DisplayWindow, Values } from "../canvas/values";
import type { Position } from "../geometry";
import type { Pager } from "../navigation/pager";
import { isTooLarge } from "../navigation/valueCache";
import { type ImageDetails, setProjectWindow, setSequenceWindow } from "../server";
import { Store } from "../store";
import type { Workbench } from "../workbench/workbench";

export type WindowOwner = NonNullable<ImageDetails["window_of"]>;

interface WindowingState {
  /** Of the open image, if it is deep, once they have come. */
  readonly values: Values | null;
  readonly isDeep: boolean;
  /** The person's own. It lasts from image to image, and only their screen has it. */
  readonly mine: DisplayWindow | null;
  /** Its panel is open, and a drag changes the window. */
  readonly isOpen: boolean;
}

/** Frames that are only passed through need no values. */
const REST_MS = 120;

/** To a thousandth of its width or so, which reads well and loses nothing that can be seen. */
export function rounded({ low, high, shown }: ChannelWindow): ChannelWindow {
  const grain = 10 ** (Math.floor(Math.log10(high - low)) - 2);
  const round = (value: number) => Number((Math.round(value / grain) * grain).toPrecision(15));
  return { low: round(low), high: round(high), shown };
}

/** Through which window the open image is shown, where it is deep. */
export class Windowing extends Store<WindowingState> {
  /** Where the pointer is on the canvas. It is apart, so that a move redraws only the value under it. */
  readonly pointer = new Store<{ at: Position | null }>({ at: null });
  private imageId: number | undefined;
  private resting = 0;

  constructor(
    private readonly pager: Pager,
    private readonly bench: Workbench,
  ) {
    super({ values: null, isDeep: false, mine: null, isOpen: false });
    pager.subscribe(() => this.image?.id !== this.imageId && this.follow());
  }

  /** The person's own window and the values to draw through it, unless the view is shown as it came. */
  get own(): { values: Values; window: DisplayWindow } | null {
    const { values, mine } = this.state;
    return values && mine?.length === values.planes.length ? { values, window: mine } : null;
  }

  /** Who chose the window that the models see. */
  get owner(): WindowOwner | null {
    return (this.shared && this.image?.window_of) ?? null;
  }

  /** What is on the screen. */
  get window(): DisplayWindow | undefined {
    return this.own?.window ?? this.shared ?? this.state.values?.ownWindow;
  }

  private get shared(): DisplayWindow | null {
    const channels = this.image?.window?.channels as DisplayWindow | undefined;
    return channels && channels.length === this.state.values?.planes.length ? channels : null;
  }

  private get known(): Values | null | undefined {
    return this.image ? this.pager.library.values.peek(this.image) : null;
  }

  private get image(): ImageDetails | undefined {
    return this.pager.state.openImage?.image;
  }

  /** Null goes back to the window that everybody has. One that shows nothing is passed over. */
  adjust(mine: DisplayWindow | null): void {
    if (mine && !(mine.every(({ low, high }) => high > low) && mine.some(({ shown }) => shown))) return;
    this.pager.library.values.areNeeded = mine !== null;
    this.set({ mine });
  }

  setOpen(wanted: boolean): void {
    const isOpen = wanted && this.known !== null;
    if (isOpen !== this.state.isOpen) this.set({ isOpen });
    if (isOpen) this.ask();
  }

  /** Makes what is on the screen, or with null nothing, the window of the open image's sequence or project. */
  async share(owner: WindowOwner, window: DisplayWindow | null): Promise<void> {
    const { project_id, sequence_id, window_of } = this.image!;
    if (owner === "project") await setProjectWindow(project_id, window);
    // The sequence's own would hide the project's from the very person who has just chosen it.
    if (owner === "sequence" || window_of === "sequence")
      await setSequenceWindow(sequence_id!, owner === "sequence" ? window : null);
    await this.pager.refresh();
    this.adjust(null);
  }

  private follow(): void {
    const { image } = this;
    const { values: cache } = this.pager.library;
    this.imageId = image?.id;
    clearTimeout(this.resting);
    this.take();
    if (!image || this.known !== undefined) return;
    if (this.state.isOpen || this.state.mine) this.ask();
    else this.resting = window.setTimeout(() => cache.loadUnasked(image).then(() => this.take()), REST_MS);
  }

  private ask(): void {
    this.pager.library.values.load(this.image!).then(
      () => this.take(),
      (error: Error) => this.bench.tell(error.message),
    );
  }

  private take(): void {
    const { known, state } = this;
    // Until the values say, it is like the image before, so that the controls do not blink.
    const isDeep = known === undefined ? state.isDeep || isTooLarge(this.image!) : known !== null;
    const next = { values: known ?? null, isDeep, isOpen: state.isOpen && known !== null };
    if (isDeep !== state.isDeep || next.values !== state.values || next.isOpen !== state.isOpen)
      this.set(next);
  }
}
