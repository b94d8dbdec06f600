import { Alert, Badge, Button, Group, type MantineColor, Switch, Text } from "@mantine/core";

import type { Schemas } from "../api/client";
import { ErrorNotice } from "../components/ErrorNotice";
import { Loaded } from "../components/Loaded";
import { Section } from "../components/Page";
import { useCan, useProjectId } from "../projects/queries";
import { useSwitchLearning } from "./actions";
import { LearnNow } from "./LearnNow";
import { useLearning } from "./queries";
import { modelName, SLOTS } from "./slots";

type Learning = Schemas["Learning"];

const STATES: Record<Learning["state"], [label: string, colour: MantineColor]> = {
  off: ["Off", "gray"],
  waiting: ["Waiting", "gray"],
  learning: ["Learning", "brand"],
  resting: ["Up to date", "brand"],
  failed: ["Stopped", "red"],
};

function onOffers({ enabled, offering }: Learning, live: Schemas["Live"]): string {
  if (!enabled) return "The models stay as they are, and images open with no offers.";
  if (offering) return "New images open with the masks that it is sure of, to accept, correct or dismiss.";
  return live.automatic === null
    ? "After a few finished images, new ones open with masks on offer."
    : "Offers are paused, since lately they would have cost more work than they saved.";
}

function ChosenByHand({ learning, live }: { learning: Learning; live: Schemas["Live"] }) {
  const isAdmin = useCan("admin");
  const handBack = useSwitchLearning();
  const chosen = learning.chosen_slots.map(
    (slot) => `${modelName(live[slot])} ${SLOTS[slot].title.toLowerCase()}`,
  );
  if (chosen.length === 0) return null;
  return (
    <Alert color="gray" role="status">
      <Group justify="space-between" gap="xs">
        <Text size="sm" flex="1 1 16rem">
          Chosen by hand: {new Intl.ListFormat("en").format(chosen)}.{" "}
          {learning.enabled ? "Learning leaves that choice alone." : "Switching learning on hands it back."}
        </Text>
        {isAdmin && learning.enabled && (
          <Button
            size="xs"
            variant="default"
            loading={handBack.isPending}
            onClick={() => handBack.mutate(true)}
          >
            Hand back to learning
          </Button>
        )}
      </Group>
    </Alert>
  );
}

export function LearningSection({ live, advice }: { live: Schemas["Live"]; advice: Schemas["Advice"][] }) {
  const unlearnt = advice.find(({ code }) => code === "learn");
  const query = useLearning(useProjectId());
  const isAdmin = useCan("admin");
  const turn = useSwitchLearning();
  const toggle = isAdmin && query.data && (
    <Switch
      label="Learn as people label"
      labelPosition="left"
      checked={turn.isPending ? turn.variables : query.data.enabled}
      onChange={(event) => turn.mutate(event.currentTarget.checked)}
    />
  );
  return (
    <Section title="Learning" actions={toggle}>
      <Loaded query={query}>
        {(learning) => {
          const [label, colour] = STATES[learning.state];
          return (
            <>
              <div>
                <Group gap="sm" wrap="nowrap" justify="space-between">
                  <Text fw={650} size="lg" truncate>
                    {learning.message}
                  </Text>
                  <Badge color={colour} flex="none">
                    {label}
                  </Badge>
                </Group>
                <Text size="sm" c="dimmed">
                  {onOffers(learning, live)}
                </Text>
              </div>
              {learning.error && (
                <ErrorNotice
                  title="It tries again when labels are next saved"
                  error={{ message: learning.error }}
                  onRetry={
                    isAdmin && learning.chosen_slots.length === 0 ? () => turn.mutate(true) : undefined
                  }
                />
              )}
              {unlearnt && (
                <Group gap="sm">
                  <Text size="sm">{unlearnt.text}</Text>
                  {isAdmin && <LearnNow />}
                </Group>
              )}
              <ChosenByHand learning={learning} live={live} />
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
