import { NativeSelect, SimpleGrid, TextInput } from "@mantine/core";

import type { Schemas } from "../api/client";
import { NumberField } from "../components/NumberField";

type Options = Schemas["ImportOptions"];

export interface Draft {
  weak: string;
  group_by: string;
  patient_pattern: string;
  background: string;
  ignore: string;
  frame_step: number | null;
}

export const DEFAULT_DRAFT: Draft = {
  weak: "",
  group_by: "",
  patient_pattern: "",
  background: "",
  ignore: "",
  frame_step: 30,
};

function maskValue(typed: string): Options["ignore"] {
  if (typed === "") return null;
  return typed.toLowerCase() === "none" ? "none" : Number(typed);
}

export function toOptions(draft: Draft): Options {
  return {
    weak: (draft.weak || null) as Options["weak"],
    group_by: (draft.group_by || null) as Options["group_by"],
    patient_pattern: (draft.group_by === "patient" && draft.patient_pattern) || null,
    background: maskValue(draft.background),
    ignore: maskValue(draft.ignore),
    frame_step: draft.frame_step ?? undefined,
  };
}

export function maskValueProblem(typed: string): string | null {
  const valid = /^(\d*|none)$/i.test(typed) && !(Number(typed) > 65535);
  return valid ? null : "Give a number up to 65535, or “none”.";
}

export function ImportOptionsFields({ draft, onChange }: { draft: Draft; onChange: (draft: Draft) => void }) {
  const field = (name: Exclude<keyof Draft, "frame_step">) => ({
    value: draft[name],
    onChange: (event: { currentTarget: { value: string } }) =>
      onChange({ ...draft, [name]: event.currentTarget.value }),
  });
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <NativeSelect
        label="Related images"
        description="Kept together when testing a model"
        data={[
          { value: "", label: "Every image stands alone" },
          { value: "folder", label: "Group by folder" },
          { value: "patient", label: "Group by patient" },
        ]}
        {...field("group_by")}
      />
      <TextInput
        label="Patient key in file names"
        description="DICOM files carry their own"
        placeholder="{patient}_*"
        disabled={draft.group_by !== "patient"}
        {...field("patient_pattern")}
      />
      <TextInput
        label="Background value"
        description="In mask images; a number or “none”"
        placeholder="0"
        error={maskValueProblem(draft.background)}
        {...field("background")}
      />
      <TextInput
        label="Ignore value"
        description="Pixels that nothing counts, or “none”"
        placeholder="255"
        error={maskValueProblem(draft.ignore)}
        {...field("ignore")}
      />
      <NativeSelect
        label="Labels"
        description="To try the method on a labelled set"
        data={[
          { value: "", label: "Keep them as they are" },
          { value: "box", label: "Keep only a box of each object" },
          { value: "point", label: "Keep only a point of each object" },
        ]}
        {...field("weak")}
      />
      <NumberField
        label="Video frame step"
        description="Take one frame in this many"
        min={1}
        max={100_000}
        allowDecimal={false}
        value={draft.frame_step}
        onChange={(frame_step) => onChange({ ...draft, frame_step })}
      />
    </SimpleGrid>
  );
}
