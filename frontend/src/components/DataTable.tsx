import { ActionIcon, Box, Menu, Table, VisuallyHidden } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import type { Key, ReactNode } from "react";

import classes from "./DataTable.module.css";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Numbers line up on the right; actions also hide their heading. */
  kind?: "number" | "actions";
}

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row, index: number) => Key;
  columns: (Column<Row> | false)[];
  maxHeight?: number;
}

export function DataTable<Row>({ label, rows, rowKey, columns, maxHeight }: Props<Row>) {
  const shown = columns.filter((column) => column !== false);
  return (
    <Box className={classes.scroller} mah={maxHeight} role="group" aria-label={label} tabIndex={0}>
      <Table verticalSpacing="xs" stickyHeader={maxHeight !== undefined}>
        <Table.Thead>
          <Table.Tr>
            {shown.map(({ title, kind }) => (
              <Table.Th key={title} ta={kind && "right"} c="dimmed" fw={600} fz="xs">
                {kind === "actions" ? <VisuallyHidden>{title}</VisuallyHidden> : title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, index) => (
            <Table.Tr key={rowKey(row, index)}>
              {shown.map(({ title, cell, kind }) => (
                <Table.Td
                  key={title}
                  ta={kind && "right"}
                  className={classes.cell}
                  data-kind={kind}
                  data-title={title}
                >
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Box>
  );
}

export function RowMenu({ subject, children }: { subject: string; children: ReactNode }) {
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${subject}`}>
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}
