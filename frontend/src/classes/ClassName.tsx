import { ColorSwatch, Group } from "@mantine/core";

import type { LabelClass } from "../projects/queries";

export function ClassName({ name, color }: LabelClass) {
  return (
    <Group gap="xs" wrap="nowrap" fw={600}>
      <ColorSwatch color={color} size={16} style={{ flexShrink: 0 }} />
      {name}
    </Group>
  );
}
