import { Button } from "@mantine/core";

import { useSwitchLearning } from "./actions";

/** For masks that came by an import, which starts no learning. */
export function LearnNow({ size }: { size?: "compact-xs" }) {
  const learn = useSwitchLearning();
  return (
    <Button size={size} loading={learn.isPending} onClick={() => learn.mutate(true)}>
      Learn from them now
    </Button>
  );
}
