import type { Spent } from "../server";

/** A longer gap between two inputs is a break, not work. */
const BREAK_MS = 30_000;

/** The time and clicks spent on an image since they were last sent. */
export class Effort {
  private seconds = 0;
  private clicks = 0;
  private lastInput: number | null = null;

  get spent(): Spent {
    return { seconds: Math.round(this.seconds * 100) / 100, clicks: this.clicks };
  }

  activity(): void {
    const now = performance.now();
    if (this.lastInput !== null && now - this.lastInput < BREAK_MS)
      this.seconds += (now - this.lastInput) / 1000;
    this.lastInput = now;
  }

  click(): void {
    this.activity();
    this.clicks++;
  }

  /** The image has left the screen. */
  pause(): void {
    this.lastInput = null;
  }

  add({ seconds, clicks }: Spent): void {
    this.seconds += seconds;
    this.clicks += clicks;
  }

  take(): Spent {
    const { spent } = this;
    this.seconds = this.clicks = 0;
    return spent;
  }
}
