import { Avatar, Badge, Group } from "@mantine/core";

import { useMe } from "../auth/session";

export function PersonName({ username, disabled }: { username: string; disabled: boolean }) {
  const isMe = useMe().username === username;
  return (
    <Group gap="xs" wrap="nowrap">
      <Avatar name={username} size={28} color="brand" aria-hidden />
      {username}
      {isMe && <Badge color="gray">You</Badge>}
      {disabled && <Badge color="red">Disabled</Badge>}
    </Group>
  );
}
