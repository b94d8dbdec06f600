import { Checkbox, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";

import { NumberField } from "../components/NumberField";
import type { Options } from "./usePlan";

const NO_TEXTS = {
  masks: "",
  background: "",
  ignore: "",
  weak: "",
  group_by: "",
  patient_pattern: "",
  pair: "",
  yolo: "",
  encoding: "",
};

export type Draft = typeof NO_TEXTS & {
  roles: NonNullable<Options["roles"]>;
  classes: Map<string, string>;
  keep_copies: boolean;
  sequences: boolean;
  frame_step: number | null;
};

export interface DraftProps {
  draft: Draft;
  onChange: (draft: Draft) => void;
}

export const DEFAULT_DRAFT: Draft = {
  ...NO_TEXTS,
  roles: {},
  classes: new Map(),
  keep_copies: false,
  sequences: false,
  frame_step: null,
};

export const USUAL_FRAME_STEP = 30;

export const frameStepOf = (draft: Draft) => draft.frame_step ?? (draft.sequences ? 1 : USUAL_FRAME_STEP);

function maskValue(typed: string): Options["ignore"] {
  if (typed === "") return null;
  return typed.toLowerCase() === "none" ? "none" : Number(typed);
}

function maskValueProblem(typed: string): string | null {
  const valid = /^(\d*|none)$/i.test(typed) && !(Number(typed) > 65535);
  return valid ? null : "Give a number up to 65535, or “none”.";
}

function pairProblem(typed: string): string | null {
  return /^([^*=/]*\*[^*=/]*=[^*=/]*\*[^*=/]*)?$/.test(typed) ? null : "Give two names with a * in each.";
}

/** Null while a field is not valid. */
export function toOptions(draft: Draft): Options | null {
  if (maskValueProblem(draft.background) || maskValueProblem(draft.ignore) || pairProblem(draft.pair))
    return null;
  return {
    masks: (draft.masks || null) as Options["masks"],
    background: maskValue(draft.background),
    ignore: maskValue(draft.ignore),
    roles: draft.roles,
    classes: Object.fromEntries([...draft.classes].filter(([, name]) => name.trim())),
    pair: draft.pair || null,
    yolo: (draft.yolo || null) as Options["yolo"],
    encoding: draft.encoding || null,
    keep_copies: draft.keep_copies,
    weak: (draft.weak || null) as Options["weak"],
    group_by: (draft.group_by || null) as Options["group_by"],
    patient_pattern: (draft.group_by === "patient" && draft.patient_pattern) || null,
    sequences: draft.sequences,
    frame_step: draft.frame_step,
  };
}

function fieldsOf({ draft, onChange }: DraftProps) {
  return (name: keyof typeof NO_TEXTS) => ({
    value: draft[name],
    onChange: (event: { currentTarget: { value: string } }) =>
      onChange({ ...draft, [name]: event.currentTarget.value }),
  });
}

// Each description gives the option's name, by which the plan's remarks refer to it.
export function MaskFields(props: DraftProps) {
  const field = fieldsOf(props);
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      <NativeSelect
        label="Mask values"
        description="What they number (--masks)"
        data={[
          { value: "", label: "As found above" },
          { value: "classes", label: "Classes" },
          { value: "instances", label: "Objects (instances)" },
        ]}
        {...field("masks")}
      />
      <TextInput
        label="Background value"
        description="A number or “none” (--background)"
        placeholder="As found above"
        error={maskValueProblem(props.draft.background)}
        {...field("background")}
      />
      <TextInput
        label="Ignore value"
        description="A number or “none” (--ignore)"
        placeholder="As found above"
        error={maskValueProblem(props.draft.ignore)}
        {...field("ignore")}
      />
    </SimpleGrid>
  );
}

export function ImportOptionsFields({ draft, onChange }: DraftProps) {
  const field = fieldsOf({ draft, onChange });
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
      <Checkbox
        label="Folders are sequences"
        description="Each folder's images are the frames of one clip or stack (--sequences)"
        checked={draft.sequences}
        onChange={(event) => onChange({ ...draft, sequences: event.currentTarget.checked })}
      />
      <NumberField
        label="Video frame step"
        description="Take one frame in this many (--frame-step)"
        placeholder={String(frameStepOf(draft))}
        min={1}
        max={100_000}
        allowDecimal={false}
        value={draft.frame_step}
        onChange={(frame_step) => onChange({ ...draft, frame_step })}
      />
      <TextInput
        label="Image and label names"
        description="Where they do not pair by themselves (--pair)"
        placeholder="pre_*=post_*"
        error={pairProblem(draft.pair)}
        {...field("pair")}
      />
      <TextInput
        label="Text encoding"
        description="Of label files (--encoding)"
        placeholder="UTF-8"
        {...field("encoding")}
      />
      <NativeSelect
        label="Long YOLO lines"
        description="What follows the class (--yolo)"
        data={[
          { value: "", label: "As found" },
          { value: "polygons", label: "Polygons" },
          { value: "poses", label: "Poses: keep their boxes" },
        ]}
        {...field("yolo")}
      />
      <Checkbox
        label="Keep copies"
        description="Add files that the project has in another folder (--keep-copies)"
        checked={draft.keep_copies}
        onChange={(event) => onChange({ ...draft, keep_copies: event.currentTarget.checked })}
      />
    </SimpleGrid>
  );
}
