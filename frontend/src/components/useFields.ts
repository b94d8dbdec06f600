import { useState } from "react";

/** A form's text fields: their values, and the props that bind an input to one of them. */
export function useFields<Values extends Record<string, string>>(initial: Values) {
  const [values, setValues] = useState(initial);
  const field = (name: keyof Values) => ({
    value: values[name],
    onChange: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      setValues((earlier) => ({ ...earlier, [name]: value })),
  });
  return { values, setValues, field };
}
