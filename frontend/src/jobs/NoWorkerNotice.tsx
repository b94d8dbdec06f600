import { Alert } from "@mantine/core";
import { ServerOff } from "lucide-react";

import { useWorkers } from "./queries";

export function NoWorkerNotice() {
  const warning = useWorkers().data?.warning;
  if (!warning) return null;
  return (
    <Alert color="yellow" title="A worker is missing" icon={<ServerOff size={18} />}>
      {warning}
    </Alert>
  );
}
