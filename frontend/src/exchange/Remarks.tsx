import { Alert, List, Stack, Title } from "@mantine/core";
import type { ReactNode } from "react";

import type { Schemas } from "../api/client";
import { DataTable } from "../components/DataTable";

const MOST_SHOWN = 100;

export function Remarks({ remarks }: { remarks: string[] }) {
  if (remarks.length === 0) return null;
  return (
    <List size="sm" spacing={4}>
      {remarks.map((remark) => (
        <List.Item key={remark}>{remark}</List.Item>
      ))}
    </List>
  );
}

interface LeftOutProps {
  title: string;
  remarks: Schemas["FileRemark"][];
  children?: ReactNode;
}

export function LeftOut({ title, remarks, children }: LeftOutProps) {
  return (
    <Stack gap={4}>
      <Title order={3}>
        {title}
        {remarks.length > MOST_SHOWN && ` (the first ${MOST_SHOWN} of ${remarks.length})`}
      </Title>
      <DataTable
        label="Files left out"
        rows={remarks.slice(0, MOST_SHOWN)}
        rowKey={(_, index) => index}
        maxHeight={260}
        columns={[
          { title: "File", cell: ({ file }) => file },
          { title: "Why", cell: ({ reason }) => reason },
        ]}
      />
      {children}
    </Stack>
  );
}

export function NoLabelsRead() {
  return (
    <Alert color="red" title="None of the labels could be read">
      The reason is below.
    </Alert>
  );
}
