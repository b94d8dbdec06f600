import { NativeSelect, SimpleGrid } from "@mantine/core";
import { useState } from "react";

import type { Schemas } from "../api/client";
import { Disclosure } from "../components/Disclosure";
import { Form } from "../components/Form";
import { NumberField } from "../components/NumberField";
import { useTrain } from "./actions";
import { type Plan, PlanFields } from "./PlanFields";
import { asText, SettingField, settingValue } from "./SettingField";

const NO_CHANGES = { preset: "default", typed: {} as Record<string, string> };
const PAPER_NEEDS = "Meant for a GPU. It too stops when the minutes are up, so raise them.";
/** What the papers define or vary. The rest tune our own additions, and are for the API. */
const PAPERS_SETTINGS = [
  ...["network", "encoder", "size"],
  ...["pns", "psm", "pnmxp", "pvrmxp", "radius", "teacher_lambda", "student_lambda", "mirror_weight"],
  ...["averaging", "round_passes", "teacher_epochs", "student_epochs"],
  ...["box_weight", "max_steps"],
];

export function TrainForm({ methods, disabled }: { methods: Schemas["MethodInfo"][]; disabled: boolean }) {
  const [plan, setPlan] = useState<Plan>({ method: "auto", minutes: null });
  const [{ preset, typed }, setAdvanced] = useState(NO_CHANGES);
  const [seed, setSeed] = useState<number | null>(null);
  const train = useTrain();
  const { presets, settings: all } = methods.find(({ method }) => method === plan.method)!;
  const settings = all.filter(({ name }) => PAPERS_SETTINGS.includes(name));
  const published = methods.filter((method) => "paper" in method.presets);

  /** A preset fills the fields that it sets, so an empty field always means the method's default. */
  const presetText = (name: string) => (name in presets[preset] ? asText(presets[preset][name]) : "");

  function changePlan(next: Plan) {
    if (next.method !== plan.method) setAdvanced(NO_CHANGES);
    setPlan(next);
  }

  function submit() {
    const changed = settings.filter(({ name }) => name in typed && typed[name].trim() !== presetText(name));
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
            description={
              preset === "paper"
                ? PAPER_NEEDS
                : `“paper” has the published settings of: ${published.map(({ title }) => title).join(", ")}.`
            }
            inputWrapperOrder={["label", "input", "description"]}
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
              typed={typed[setting.name] ?? presetText(setting.name)}
              onChange={(text) => setAdvanced({ preset, typed: { ...typed, [setting.name]: text } })}
            />
          ))}
        </SimpleGrid>
      </Disclosure>
    </Form>
  );
}
