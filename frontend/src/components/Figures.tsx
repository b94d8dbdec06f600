import { Box, Text } from "@mantine/core";

import { count } from "./format";

export type Figure = [label: string, value: number | string];

export function Figures({ figures }: { figures: Figure[] }) {
  return (
    <Box
      component="dl"
      m={0}
      display="grid"
      style={{ gridTemplateColumns: "repeat(auto-fit, minmax(7.5rem, 1fr))", gap: "1rem" }}
    >
      {figures.map(([label, value]) => (
        <div key={label}>
          <Text component="dt" size="xs" c="dimmed">
            {label}
          </Text>
          <Text component="dd" fz="1.5rem" fw={650} lh={1.3}>
            {typeof value === "number" ? count(value) : value}
          </Text>
        </div>
      ))}
    </Box>
  );
}
