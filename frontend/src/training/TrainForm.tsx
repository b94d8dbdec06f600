import { Group, NativeSelect, SimpleGrid, Text } from "@mantine/core";
import { useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Disclosure } from "../components/Disclosure";
import { Form } from "../components/FormDialog";
import { NumberField } from "../components/NumberField";
import { useProjectId } from "../projects/queries";
import { SettingField, settingValue } from "./SettingField";

type Method = Schemas["MethodInfo"];

export interface Plan {
  method: Method["method"];
  minutes: number | null;
}

export function useTrain(options?: { inline: boolean }) {
  const params = { path: { project_id: useProjectId() } };
  return useAction(
    (body: Schemas["TrainRequest"]) => unwrap(api.POST("/api/projects/{project_id}/train", { params, body })),
    options,
  );
}

export function PlanFields({
  methods,
  plan,
  onChange,
}: {
  methods: Method[];
  plan: Plan;
  onChange: (plan: Plan) => void;
}) {
  const chosen = methods.find(({ method }) => method === plan.method)!;
  return (
    <div>
      <Group align="flex-start" gap="sm">
        <NativeSelect
          label="Method"
          flex="1 1 14rem"
          maw="24rem"
          data={methods.map(({ method, title }) => ({ value: method, label: title }))}
          value={plan.method}
          onChange={(event) => onChange({ ...plan, method: event.currentTarget.value as Plan["method"] })}
        />
        <NumberField
          label="Minutes"
          w="7rem"
          min={0.1}
          allowNegative={false}
          placeholder={String(chosen.default_minutes)}
          value={plan.minutes}
          onChange={(minutes) => onChange({ ...plan, minutes })}
        />
      </Group>
      <Text size="sm" c="dimmed" mt="xs" maw="46rem">
        {chosen.description}
      </Text>
    </div>
  );
}

const NO_CHANGES = { preset: "default", typed: {} as Record<string, string> };

export function TrainForm({ methods, disabled }: { methods: Method[]; disabled: boolean }) {
  const [plan, setPlan] = useState<Plan>({ method: "auto", minutes: null });
  const [{ preset, typed }, setAdvanced] = useState(NO_CHANGES);
  const [seed, setSeed] = useState<number | null>(null);
  const train = useTrain({ inline: true });
  const { presets, settings } = methods.find(({ method }) => method === plan.method)!;

  function changePlan(next: Plan) {
    if (next.method !== plan.method) setAdvanced(NO_CHANGES);
    setPlan(next);
  }

  function submit() {
    const changed = settings.filter(({ name }) => typed[name]?.trim());
    const values = Object.fromEntries(
      changed.map((setting) => [setting.name, settingValue(setting, typed[setting.name])]),
    );
    train.mutate({ ...plan, preset, seed: seed ?? 0, settings: values });
  }

  return (
    <Form action={train} submitLabel="Train" onSubmit={submit} disabled={disabled}>
      <PlanFields methods={methods} plan={plan} onChange={changePlan} />
      <Disclosure label="Advanced">
        <SimpleGrid cols={{ base: 1, sm: 2, md: 3 }}>
          <NativeSelect
            label="Preset"
            data={Object.keys(presets)}
            value={preset}
            onChange={(event) => setAdvanced({ typed, preset: event.currentTarget.value })}
          />
          <NumberField
            label="Seed"
            placeholder="0"
            min={0}
            allowDecimal={false}
            value={seed}
            onChange={setSeed}
          />
          {settings.map((setting) => (
            <SettingField
              key={setting.name}
              setting={setting}
              fallback={setting.name in presets[preset] ? presets[preset][setting.name] : setting.default}
              typed={typed[setting.name] ?? ""}
              onChange={(text) => setAdvanced({ preset, typed: { ...typed, [setting.name]: text } })}
            />
          ))}
        </SimpleGrid>
      </Disclosure>
    </Form>
  );
}
