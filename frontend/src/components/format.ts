const MINUTE = 60;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
export const DAY_MS = 1000 * DAY;

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function plural(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

/** An overlap from 0 to 1, as the score out of 100 that the pages show. */
export function score(iou: number | null | undefined): string {
  return iou == null ? "–" : (100 * iou).toFixed(1);
}

export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < MINUTE) return `${whole} s`;
  if (whole < HOUR) return `${Math.floor(whole / MINUTE)} min ${whole % MINUTE} s`;
  return `${Math.floor(whole / HOUR)} h ${Math.floor((whole % HOUR) / MINUTE)} min`;
}

export function fileSize(bytes: number): string {
  const units = ["bytes", "kB", "MB", "GB", "TB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/** Such as "5 minutes ago" or "in 7 days". */
export function fromNow(time: string, now = Date.now()): string {
  const seconds = (new Date(time).getTime() - now) / 1000;
  const relative = new Intl.RelativeTimeFormat("en");
  if (Math.abs(seconds) < MINUTE) return "just now";
  if (Math.abs(seconds) < HOUR) return relative.format(Math.trunc(seconds / MINUTE), "minute");
  if (Math.abs(seconds) < DAY) return relative.format(Math.trunc(seconds / HOUR), "hour");
  return relative.format(Math.round(seconds / DAY), "day");
}
