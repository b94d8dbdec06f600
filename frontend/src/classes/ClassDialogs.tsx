import { ColorSwatch, Group, Input, NativeSelect, Text, Textarea, TextInput } from "@mantine/core";
import { Check } from "lucide-react";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { FormDialog } from "../components/FormDialog";
import { useFields } from "../components/useFields";
import { type LabelClass, useProjectId } from "../projects/queries";
import { useTrashPeriod } from "../trash/period";
import { createClass } from "./actions";

const SWATCHES = {
  Red: "#fa5252",
  Orange: "#fd7e14",
  Yellow: "#fcc419",
  Lime: "#94d82d",
  Green: "#20c997",
  Cyan: "#22b8cf",
  Blue: "#4c6ef5",
  Violet: "#9775fa",
  Pink: "#f06595",
};

function ColourField({ value, onChange }: { value: string; onChange: (colour: string) => void }) {
  return (
    <Input.Wrapper label="Colour" description="One that stands out on your images" labelElement="div">
      <Group gap={6} mt={6}>
        {Object.entries(SWATCHES).map(([name, colour]) => (
          <ColorSwatch
            key={name}
            component="button"
            type="button"
            color={colour}
            c="black"
            aria-label={name}
            aria-pressed={value === colour}
            onClick={() => onChange(colour)}
          >
            {value === colour && <Check size={15} />}
          </ColorSwatch>
        ))}
        <input
          type="color"
          aria-label="Another colour"
          value={value || "#888888"}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
      </Group>
    </Input.Wrapper>
  );
}

/** Edits a class, or without one adds a new one. */
export function ClassDialog({ edited, onClose }: { edited?: LabelClass; onClose: () => void }) {
  const project_id = useProjectId();
  const { name = "", color = "", instructions = "" } = edited ?? {};
  const { values, setValues, field } = useFields({ name, color, instructions });
  const body = { ...values, color: values.color || null };
  const save = useAction(
    () =>
      edited
        ? unwrap(
            api.PATCH("/api/projects/{project_id}/classes/{class_id}", {
              params: { path: { project_id, class_id: edited.id } },
              body,
            }),
          )
        : createClass(project_id, body),
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={edited ? `Edit ${name}` : "New class"}
      action={save}
      submitLabel="Save"
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <TextInput label="Name" required data-autofocus {...field("name")} />
      <ColourField value={values.color} onChange={(chosen) => setValues({ ...values, color: chosen })} />
      <Textarea
        label="Instructions"
        description="What counts, and where its edge is. People see this while they label."
        autosize
        minRows={3}
        {...field("instructions")}
      />
    </FormDialog>
  );
}

export function MergeDialog({
  merged,
  others,
  onClose,
}: {
  merged: LabelClass;
  others: LabelClass[];
  onClose: () => void;
}) {
  const params = { path: { project_id: useProjectId(), class_id: merged.id } };
  const { values, field } = useFields({ into: String(others[0].id) });
  const trashPeriod = useTrashPeriod();
  const merge = useAction(
    () =>
      unwrap(
        api.POST("/api/projects/{project_id}/classes/{class_id}/merge", {
          params,
          body: { into: Number(values.into) },
        }),
      ),
    { inline: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={`Merge ${merged.name}`}
      action={merge}
      submitLabel="Merge"
      onSubmit={merge.mutate}
      onClose={onClose}
    >
      <NativeSelect
        label="Into"
        data={others.map(({ id, name }) => ({ value: String(id), label: name }))}
        data-autofocus
        {...field("into")}
      />
      <Text size="sm">
        Its objects join that class. You can restore {merged.name} from the trash {trashPeriod}, which parts
        them again.
      </Text>
    </FormDialog>
  );
}
