import { Button, Group } from "@mantine/core";
import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { DataTable } from "../components/DataTable";
import { When } from "../components/When";

interface Props<Item> {
  label: string;
  items: Item[];
  picture?: (item: Item) => ReactNode;
  remark?: (item: Item) => ReactNode;
  onRestore: (item: Item) => void;
  onErase: (item: Item) => void;
}

export function TrashTable<Item extends Schemas["TrashedItem"]>({
  label,
  items,
  picture,
  remark,
  onRestore,
  onErase,
}: Props<Item>) {
  const name = (item: Item) => (
    <Group gap="sm" wrap="nowrap">
      {picture?.(item)}
      {item.name}
      {remark?.(item)}
    </Group>
  );
  const actions = (item: Item) => (
    <Group gap="xs" justify="flex-end" wrap="nowrap">
      <Button variant="default" size="xs" aria-label={`Restore ${item.name}`} onClick={() => onRestore(item)}>
        Restore
      </Button>
      <Button
        variant="subtle"
        color="red"
        size="xs"
        aria-label={`Erase ${item.name}`}
        onClick={() => onErase(item)}
      >
        Erase
      </Button>
    </Group>
  );
  return (
    <DataTable
      label={label}
      rows={items}
      rowKey={({ id }) => id}
      columns={[
        { title: "Name", cell: name },
        { title: "Deleted", cell: ({ deleted_at }) => <When time={deleted_at} /> },
        { title: "Erased for good", cell: ({ erased_at }) => <When time={erased_at} /> },
        { title: "Actions", kind: "actions", cell: actions },
      ]}
    />
  );
}
