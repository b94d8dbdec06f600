import { fromNow } from "./format";

export function When({ time }: { time: string }) {
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()} style={{ whiteSpace: "nowrap" }}>
      {fromNow(time)}
    </time>
  );
}
