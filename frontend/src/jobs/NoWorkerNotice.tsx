import { Alert } from "@mantine/core";
import { ServerOff } from "lucide-react";

import { useMe } from "../auth/session";
import { Message } from "../components/Message";
import { useWorkers } from "./queries";

export function NoWorkerNotice() {
  const warning = useWorkers().data?.warning;
  const runsServer = useMe().is_admin;
  if (!warning) return null;
  return (
    <Alert color="yellow" title="A worker is missing" icon={<ServerOff size={18} />}>
      {runsServer ? (
        <Message>{warning}</Message>
      ) : (
        "Training, imports and exports may have to wait. Tell the person who runs this server."
      )}
    </Alert>
  );
}
