import { Group, NativeSelect, Text } from "@mantine/core";

import type { Schemas } from "../api/client";
import { NumberField } from "../components/NumberField";

type Method = Schemas["MethodInfo"];

export interface Plan {
  method: Method["method"];
  minutes: number | null;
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
