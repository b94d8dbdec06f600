import { Box, Button, Stack } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

export function Disclosure({ label, children }: { label: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <Box>
      <Button
        variant="subtle"
        color="gray"
        size="compact-sm"
        ml={-8}
        aria-expanded={open}
        leftSection={open ? <ChevronDown size={16} /> : <ChevronRight size={16} />}
        onClick={() => setOpen(!open)}
      >
        {label}
      </Button>
      {open && <Stack mt="xs">{children}</Stack>}
    </Box>
  );
}
