import { Center, Paper, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

import { usePageTitle } from "../components/usePageTitle";
import { Brand } from "./Brand";

/** One card in the middle of an empty page: for signing in, and for when nothing else can be shown. */
export function Doorway({ title, children }: { title: string; children: ReactNode }) {
  usePageTitle(title);
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w="100%" maw="25rem" align="center" gap="lg" pb="10vh">
        <Brand />
        <Paper withBorder p="xl" w="100%" shadow="xs">
          <Stack>
            <Title order={1} size="1.25rem" style={{ overflowWrap: "anywhere" }}>
              {title}
            </Title>
            {children}
          </Stack>
        </Paper>
      </Stack>
    </Center>
  );
}
