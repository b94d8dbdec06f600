import { Button, Checkbox, Group, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { plural } from "../components/format";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { NumberField } from "../components/NumberField";
import { Section } from "../components/Page";
import { useProjectId } from "../projects/queries";
import { type Plan, PlanFields } from "./PlanFields";
import { useMethods } from "./queries";

type Rule = Required<Schemas["Retraining"]>;

const TITLE = "Repeat training runs";

function useSaveRule(options?: { inline: boolean; onSuccess: () => void }) {
  const params = { path: { project_id: useProjectId() } };
  return useAction(
    (body: Rule) => unwrap(api.PUT("/api/projects/{project_id}/retraining", { params, body })),
    options,
  );
}

function RuleDialog({ saved, onClose }: { saved: Rule; onClose: () => void }) {
  const project_id = useProjectId();
  const methods = useMethods(project_id).data;
  const [plan, setPlan] = useState<Plan>({ method: saved.method, minutes: saved.minutes });
  const [every, setEvery] = useState<number | null>(saved.every);
  const [prelabel, setPrelabel] = useState(saved.prelabel);
  const save = useSaveRule({ inline: true, onSuccess: onClose });
  if (!methods) return null;
  const minutes = plan.minutes ?? methods.find(({ method }) => method === plan.method)!.default_minutes;
  return (
    <FormDialog
      title={TITLE}
      onClose={onClose}
      action={save}
      submitLabel={saved.enabled ? "Save" : "Turn on"}
      disabled={every === null}
      onSubmit={() => save.mutate({ enabled: true, every: every!, prelabel, ...plan })}
    >
      <NumberField
        label="After this many more images with masks"
        min={1}
        allowDecimal={false}
        value={every}
        onChange={setEvery}
      />
      <PlanFields methods={methods} plan={plan} onChange={setPlan} />
      <Checkbox
        label="Pre-label with each better version"
        checked={prelabel}
        onChange={(event) => setPrelabel(event.currentTarget.checked)}
      />
      <Text size="sm">
        Each run takes up to {plural(minutes, "minute")}
        {plan.minutes === null && " with the masks that there are now"}. If enough new masks are waiting, one
        starts at once.
      </Text>
    </FormDialog>
  );
}

function RuleState({ saved }: { saved: Rule }) {
  const [editing, setEditing] = useState(false);
  const save = useSaveRule();
  return (
    <>
      <Text size="sm" role="status">
        {saved.enabled ? `On: a run after every ${plural(saved.every, "more image")} with masks.` : "Off."}
      </Text>
      <Group gap="xs">
        <Button variant="default" onClick={() => setEditing(true)}>
          {saved.enabled ? "Change" : "Set up"}
        </Button>
        {saved.enabled && (
          <Button variant="default" onClick={() => save.mutate({ ...saved, enabled: false })}>
            Turn off
          </Button>
        )}
      </Group>
      {editing && <RuleDialog saved={saved} onClose={() => setEditing(false)} />}
    </>
  );
}

export function Retraining() {
  const project_id = useProjectId();
  const rule = useQuery({
    queryKey: ["retraining", project_id],
    queryFn: () =>
      unwrap(api.GET("/api/projects/{project_id}/retraining", { params: { path: { project_id } } })),
  });
  return (
    <Section
      title={TITLE}
      description="Starts a whole training run after every so many masked images. Learning does not need this, and waits while one runs."
    >
      <Loaded query={rule}>{(saved) => <RuleState saved={saved as Rule} />}</Loaded>
    </Section>
  );
}
