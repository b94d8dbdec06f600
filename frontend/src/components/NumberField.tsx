import { NumberInput, type NumberInputProps } from "@mantine/core";
import { useState } from "react";

interface Props extends Omit<NumberInputProps, "value" | "onChange"> {
  value: number | null;
  onChange: (value: number | null) => void;
}

const toNumber = (typed: string | number) =>
  typed === "" || Number.isNaN(Number(typed)) ? null : Number(typed);

/** A number, or null while empty. Half-typed text such as "0.0" stays as it was typed. */
export function NumberField({ value, onChange, ...props }: Props) {
  const [typed, setTyped] = useState<string | number>(value ?? "");
  return (
    <NumberInput
      hideControls
      {...props}
      value={toNumber(typed) === value ? typed : (value ?? "")}
      onChange={(next) => {
        setTyped(next);
        onChange(toNumber(next));
      }}
    />
  );
}
