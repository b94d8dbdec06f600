import { Box, Group, Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

import { usePageTitle } from "./usePageTitle";

interface Props {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Heading({ order, title, description, actions }: Props & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" align="flex-start" gap="sm">
      <Box flex="1 1 16rem" miw={0}>
        <Title order={order} style={{ overflowWrap: "anywhere" }}>
          {title}
        </Title>
        {description && (
          <Text c="dimmed" size="sm" mt={2} maw="46rem">
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

export function Page({ width = "68rem", children, ...heading }: Props & { width?: string }) {
  usePageTitle(heading.title);
  return (
    <Stack gap="lg" maw={width} mx="auto">
      <Heading order={1} {...heading} />
      {children}
    </Stack>
  );
}

export function Section({ children, ...heading }: Props) {
  return (
    <Paper component="section" aria-label={heading.title} withBorder p="lg" miw={0}>
      <Stack gap="md">
        <Heading order={2} {...heading} />
        {children}
      </Stack>
    </Paper>
  );
}
