import { Checkbox, Switch } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Form } from "../components/Form";
import { Loaded } from "../components/Loaded";
import { notify } from "../components/notify";
import { NumberField } from "../components/NumberField";
import { Section } from "../components/Page";
import { useProjectId } from "../projects/queries";
import { type Plan, PlanFields } from "./PlanFields";
import { useMethods } from "./queries";

type Rule = Required<Schemas["Retraining"]>;

function RuleForm({ saved }: { saved: Rule }) {
  const project_id = useProjectId();
  const methods = useMethods(project_id).data;
  const [plan, setPlan] = useState<Plan>({ method: saved.method, minutes: saved.minutes });
  const [every, setEvery] = useState<number | null>(saved.every);
  const [prelabel, setPrelabel] = useState(saved.prelabel);
  const save = useAction(
    (body: Rule) =>
      unwrap(api.PUT("/api/projects/{project_id}/retraining", { params: { path: { project_id } }, body })),
    { onSuccess: (_, { enabled }) => notify(`Saved. Retraining is ${enabled ? "on" : "off"}.`) },
  );
  return (
    <>
      <Switch
        label="Train again as masks are confirmed"
        checked={save.isPending ? save.variables.enabled : saved.enabled}
        onChange={(event) => save.mutate({ ...saved, enabled: event.currentTarget.checked })}
      />
      {saved.enabled && methods && (
        <Form
          action={{ isPending: save.isPending, error: null }}
          submitLabel="Save"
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
        </Form>
      )}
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
      title="Retrain by itself"
      description="The model keeps up with the team, and nobody has to press Train."
    >
      <Loaded query={rule}>{(saved) => <RuleForm saved={saved as Rule} />}</Loaded>
    </Section>
  );
}
