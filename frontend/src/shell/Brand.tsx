import { Group, Text } from "@mantine/core";

import logo from "./logo.svg";

export function Brand() {
  return (
    <Group gap={10} wrap="nowrap">
      <img src={logo} alt="" width={28} height={28} />
      <Text component="span" fw={700} size="lg" c="bright">
        Fewmask
      </Text>
    </Group>
  );
}
