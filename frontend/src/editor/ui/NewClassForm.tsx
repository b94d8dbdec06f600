import { Button, Group, TextInput } from "@mantine/core";
import { useState } from "react";

import { useAction } from "../../api/useAction";
import { createClass } from "../../classes/actions";
import { useEditor } from "./useStore";

export function NewClassForm({ projectId, onAdded }: { projectId: number; onAdded?: () => void }) {
  const { bench } = useEditor();
  const [name, setName] = useState("");
  const add = useAction(() => createClass(projectId, { name: name.trim() }), {
    inline: true,
    onSuccess: ({ id }) => {
      bench.preferences.set({ classId: id });
      onAdded?.();
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate();
      }}
    >
      <Group gap={6} align="flex-start" wrap="nowrap">
        <TextInput
          flex={1}
          size="xs"
          aria-label="Class name"
          placeholder="Such as crack or cell"
          required
          autoFocus
          value={name}
          error={add.error?.message}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        <Button type="submit" size="xs" loading={add.isPending}>
          Add
        </Button>
      </Group>
    </form>
  );
}
