import { NativeSelect, TextInput } from "@mantine/core";

import type { Schemas } from "../api/client";

type Setting = Schemas["Setting"];

interface Props {
  setting: Setting;
  typed: string;
  onChange: (typed: string) => void;
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** What was typed, as a value. Text that is none goes to the server as it is, which says what is wrong. */
export function settingValue(setting: Setting, typed: string): unknown {
  if (typed.trim() === "") return setting.default;
  if (setting.type === "string") return typed;
  try {
    return JSON.parse(typed);
  } catch {
    return typed;
  }
}

function bounds({ minimum, maximum }: Setting): string {
  if (minimum === null) return maximum === null ? "" : ` Up to ${maximum}.`;
  return maximum === null ? ` From ${minimum} up.` : ` Between ${minimum} and ${maximum}.`;
}

export function SettingField({ setting, typed, onChange }: Props) {
  const usual = setting.default === null ? "chosen for you" : asText(setting.default);
  const choices =
    setting.type === "boolean" ? [true, false] : setting.choices?.filter((choice) => choice !== null);
  const shared = {
    label: setting.name,
    description: setting.description + bounds(setting),
    inputWrapperOrder: ["label" as const, "input" as const, "description" as const],
    value: typed,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (!choices) return <TextInput {...shared} placeholder={usual} />;
  return (
    <NativeSelect {...shared} data={[{ value: "", label: `Default (${usual})` }, ...choices.map(asText)]} />
  );
}
