import { Badge, Tooltip } from "@mantine/core";

export function UncheckedBadge() {
  return (
    <Tooltip label="It has no score yet on images of this project that it never saw.">
      <Badge color="yellow">Unchecked</Badge>
    </Tooltip>
  );
}
