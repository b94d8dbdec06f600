const PIXELS_IN_A_LINE = 33;
/** A mouse sends about this much for one notch. */
const NOTCH = 110;
/** A trackpad sends small amounts, and this much of them is one step. */
const STEP = 30;

export function wheelPixels({ deltaY, deltaMode }: Pick<WheelEvent, "deltaY" | "deltaMode">): number {
  return deltaY * (deltaMode === 0 ? 1 : PIXELS_IN_A_LINE);
}

/** Turns a wheel's movement into whole steps. */
export class WheelSteps {
  private spare = 0;

  take(pixels: number): number {
    if (pixels * this.spare < 0) this.spare = 0;
    this.spare += pixels;
    if (Math.abs(this.spare) < STEP) return 0;
    this.spare = 0;
    // A busy page gets several notches as one event.
    return Math.sign(pixels) * Math.max(Math.round(Math.abs(pixels) / NOTCH), 1);
  }
}
