import { Group, Stack, Text, ThemeIcon } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}

export function Empty({ icon: Icon, title, children, actions }: Props) {
  return (
    <Stack align="center" ta="center" gap={6} py={48} px="md">
      <ThemeIcon variant="light" size={52} radius="xl" mb={6}>
        <Icon size={24} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text c="dimmed" size="sm" maw="28rem">
        {children}
      </Text>
      {actions && <Group mt="sm">{actions}</Group>}
    </Stack>
  );
}
