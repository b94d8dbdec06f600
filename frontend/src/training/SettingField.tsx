import { NativeSelect, TextInput } from "@mantine/core";

import type { Schemas } from "../api/client";

type Setting = Schemas["Setting"];

interface Props {
  setting: Setting;
  /** What applies while the field is empty. */
  fallback: unknown;
  typed: string;
  onChange: (typed: string) => void;
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** What was typed, as a value. Text that is none goes to the server as it is, which says what is wrong. */
export function settingValue({ type }: Setting, typed: string): unknown {
  if (type === "string") return typed;
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

export function SettingField({ setting, fallback, typed, onChange }: Props) {
  const usual = fallback === null ? "chosen for you" : asText(fallback);
  const choices =
    setting.type === "boolean" ? [true, false] : setting.choices?.filter((choice) => choice !== null);
  const shared = {
    label: setting.name,
    description: setting.description,
    inputWrapperOrder: ["label" as const, "input" as const, "description" as const],
    value: typed,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (!choices) return <TextInput {...shared} placeholder={usual} />;
  return (
    <NativeSelect {...shared} data={[{ value: "", label: `Default (${usual})` }, ...choices.map(asText)]} />
  );
}
