import {
  Box,
  Checkbox,
  ColorSwatch,
  Group,
  Image,
  NativeSelect,
  SimpleGrid,
  Text,
  TextInput,
} from "@mantine/core";

import type { Schemas } from "../api/client";
import { DataTable } from "../components/DataTable";
import { Figures } from "../components/Figures";
import { count } from "../components/format";
import { type DraftProps, frameStepOf, USUAL_FRAME_STEP } from "./ImportOptionsFields";
import { LeftOut, NoLabelsRead, Remarks } from "./Remarks";
import { SequenceTable } from "./SequenceTable";
import type { Plan } from "./usePlan";

type FileSet = Schemas["FileSet"];

const ROLES: { value: FileSet["role"]; label: string }[] = [
  { value: "images", label: "Images" },
  { value: "labels", label: "Labels" },
  { value: "skip", label: "Skip" },
];

function reading({ format, pairs_with, meaning }: FileSet): string {
  return [[format, pairs_with].filter(Boolean).join(" for "), meaning].filter(Boolean).join(": ");
}

/** What the import understood, with each choice where it can be changed. */
export function PlanView({ plan, draft, onChange }: DraftProps & { plan: Plan }) {
  return (
    <>
      <Figures
        figures={[
          ["New images", plan.images_added],
          ["Already here", plan.images_present],
          ["With labels", plan.images_labelled],
          ["Objects", plan.objects],
        ]}
      />
      {plan.no_labels_read && <NoLabelsRead />}
      {plan.previews.length > 0 && (
        <SimpleGrid cols={{ base: 2, sm: 4 }} spacing="xs">
          {plan.previews.map(({ name, picture }) => (
            <Box component="figure" m={0} key={name}>
              <Image src={picture} alt={`${name} with its labels`} h={130} fit="contain" radius="sm" />
              <Text component="figcaption" size="xs" c="dimmed" ta="center" truncate="start">
                <bdi>{name}</bdi>
              </Text>
            </Box>
          ))}
        </SimpleGrid>
      )}
      {plan.left_out_count > 0 && <LeftOut title="What will be left out, and why" remarks={plan.left_out} />}
      <DataTable
        label="What the files are"
        rows={plan.sets}
        rowKey={(_, index) => index}
        columns={[
          { title: "Files", cell: ({ pattern }) => pattern.replace(/^\.\//, "") },
          { title: "Count", kind: "number", cell: ({ files }) => count(files) },
          {
            title: "Taken as",
            cell: ({ pattern, role }) => (
              <NativeSelect
                aria-label={`What ${pattern} is`}
                size="xs"
                miw={90}
                data={ROLES}
                value={draft.roles[pattern] ?? role}
                onChange={({ currentTarget }) =>
                  onChange({
                    ...draft,
                    roles: { ...draft.roles, [pattern]: currentTarget.value as FileSet["role"] },
                  })
                }
              />
            ),
          },
          plan.sets.some(reading) && { title: "Read as", cell: reading },
        ]}
      />
      <SequenceTable report={plan} />
      {plan.sequences.some(({ kind }) => kind === "video") && (
        <Checkbox
          label="Take every frame of videos"
          description="Objects can then be carried on from frame to frame"
          checked={frameStepOf(draft) === 1}
          onChange={({ currentTarget }) =>
            onChange({ ...draft, frame_step: currentTarget.checked ? 1 : USUAL_FRAME_STEP })
          }
        />
      )}
      {plan.classes.length > 0 && (
        <DataTable
          label="Classes"
          rows={plan.classes}
          rowKey={({ source }) => source}
          maxHeight={220}
          columns={[
            {
              title: "Class in the files",
              cell: ({ source, color }) => (
                <Group gap="xs" wrap="nowrap">
                  <ColorSwatch color={color} size={14} />
                  {source}
                </Group>
              ),
            },
            { title: "Objects", kind: "number", cell: ({ objects }) => count(objects) },
            {
              title: "Name here",
              cell: ({ source, name }) => (
                <TextInput
                  aria-label={`Name for ${source}`}
                  size="xs"
                  maxLength={200}
                  value={draft.classes.get(source) ?? name}
                  onChange={({ currentTarget }) =>
                    onChange({ ...draft, classes: new Map(draft.classes).set(source, currentTarget.value) })
                  }
                />
              ),
            },
            { title: "In the project", cell: ({ is_new }) => (is_new ? "New" : "Already there") },
          ]}
        />
      )}
      <Remarks remarks={plan.notes} />
    </>
  );
}
