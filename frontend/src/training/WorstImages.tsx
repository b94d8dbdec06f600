import { Anchor, ColorSwatch, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "react-router";

import { api, unwrap } from "../api/client";
import { score } from "../components/format";
import { Loaded } from "../components/Loaded";
import { useProjectId } from "../projects/queries";
import { AGREEMENT, Comparison } from "./Comparison";
import type { Slot } from "./slots";

export function WorstImages({ name, slot }: { name: string; slot: Slot }) {
  const project_id = useProjectId();
  const params = { path: { project_id, name }, query: { slot } };
  const worst = useQuery({
    queryKey: ["worst", params],
    queryFn: () => unwrap(api.GET("/api/projects/{project_id}/models/{name}/worst", { params })),
    // A learnt version gives way to the next while the page is open.
    placeholderData: keepPreviousData,
  });
  return (
    <Stack gap="xs">
      <Group justify="space-between">
        <Title order={3}>Where {name} does worst</Title>
        <Group gap="md">
          {Object.values(AGREEMENT).map(({ label, colour }) => (
            <Group key={label} gap={6}>
              <ColorSwatch color={colour} size={12} />
              <Text size="xs">{label}</Text>
            </Group>
          ))}
        </Group>
      </Group>
      <Loaded query={worst}>
        {(images) => (
          <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="sm">
            {images.map((image) => (
              <Anchor
                key={image.image_id}
                component={Link}
                to={`/projects/${project_id}/label/${image.image_id}`}
                c="inherit"
                miw={0}
              >
                <Comparison image={image} />
                <Group justify="space-between" wrap="nowrap" gap="xs" mt={4}>
                  <Text size="xs" truncate>
                    {image.name}
                  </Text>
                  <Text size="xs" fw={650}>
                    {score(image.iou)}
                  </Text>
                </Group>
              </Anchor>
            ))}
          </SimpleGrid>
        )}
      </Loaded>
    </Stack>
  );
}
