import { Alert, Button, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CloudDownload, TriangleAlert } from "lucide-react";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { useMe } from "../auth/session";
import { fileSize } from "../components/format";
import { Message } from "../components/Message";
import { ProgressBar } from "../components/ProgressBar";

const POLL_MS = { ready: false, loading: 2000, downloading: 1000, missing: 15_000 } as const;

/** Says so while stock SAM's weights are being downloaded or are missing, and is otherwise silent. */
export function WeightsNotice({ isNarrow = false }: { isNarrow?: boolean }) {
  const { data: weights } = useQuery({
    queryKey: ["weights"],
    queryFn: () => unwrap(api.GET("/api/weights")),
    refetchInterval: ({ state }) => POLL_MS[state.data?.state ?? "missing"],
  });
  const runsServer = useMe().is_admin;
  const fetchAgain = useAction(() => unwrap(api.POST("/api/weights")));

  if (weights?.state === "downloading") {
    const { done_bytes: done = 0, total_bytes: total = 0 } = weights;
    return (
      <Alert
        color="blue"
        role="status"
        title="Downloading the starting model"
        icon={!isNarrow && <CloudDownload size={18} />}
      >
        <ProgressBar
          label="Download progress"
          fraction={total && done / total}
          message={`${fileSize(done)} so far. This happens once. Drawing by hand already works.`}
        />
      </Alert>
    );
  }
  if (weights?.state !== "missing") return null;
  return (
    <Alert
      color="yellow"
      title="The starting model is missing"
      icon={!isNarrow && <TriangleAlert size={18} />}
    >
      <Stack gap="xs" align="flex-start">
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          {runsServer ? (
            <Message>{weights.message}</Message>
          ) : (
            "Boxes and clicks get no mask for now, but drawing by hand works. Tell the person who runs this server."
          )}
        </Text>
        <Button
          variant="default"
          size="xs"
          loading={fetchAgain.isPending}
          onClick={() => fetchAgain.mutate()}
        >
          Try again
        </Button>
      </Stack>
    </Alert>
  );
}
