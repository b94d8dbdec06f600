import { Button, Checkbox, CloseButton, Group, Paper, RangeSlider, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";

import { useAction } from "../../api/useAction";
import { NumberField } from "../../components/NumberField";
import { notify } from "../../components/notify";
import type { Project } from "../../projects/queries";
import { covers } from "../../team/roles";
import {
  channelColour,
  type ChannelWindow,
  type DisplayWindow,
  rangeOf,
  type Values,
} from "../canvas/values";
import { rounded, type WindowOwner } from "../session/windowing";
import { useEditor, useStore } from "./useStore";
import classes from "./window.module.css";

const CT_PRESETS = [
  { name: "Soft tissue", level: 40, width: 400 },
  { name: "Liver", level: 60, width: 160 },
  { name: "Lung", level: -600, width: 1500 },
  { name: "Bone", level: 400, width: 1800 },
  { name: "Brain", level: 40, width: 80 },
];
/** NIfTI and NRRD name no unit, but only CT has values as low as air's. */
const AIR = -900;
const SLIDER_STEPS = 1000;
const ROLE_TO_CHOOSE = { sequence: "reviewer", project: "admin" } as const;

function around(level: number, width: number): ChannelWindow {
  return { low: level - width / 2, high: level + width / 2, shown: true };
}

interface ChannelProps {
  name: string;
  channel: ChannelWindow;
  range: readonly [number, number];
  isCt: boolean;
  onChange: (channel: ChannelWindow) => void;
}

function ChannelFields({ name, channel, range, isCt, onChange }: ChannelProps) {
  const { low, high } = channel;
  const [level, width] = [(low + high) / 2, high - low];
  const [least, most] = [Math.min(range[0], low), Math.max(range[1], high)];
  const step = (most - least) / SLIDER_STEPS;
  const fields: [string, number, (typed: number) => ChannelWindow][] = isCt
    ? [
        ["Level", level, (typed) => around(typed, width)],
        ["Width", width, (typed) => around(level, typed)],
      ]
    : [
        ["Low", low, (typed) => ({ ...channel, low: typed })],
        ["High", high, (typed) => ({ ...channel, high: typed })],
      ];
  return (
    <>
      <Group gap="xs" grow wrap="nowrap">
        {fields.map(([label, value, changed]) => (
          <TypedNumber
            key={label}
            label={label}
            name={`${label}${name}`}
            value={value}
            onDone={(typed) => onChange(changed(typed))}
          />
        ))}
      </Group>
      <RangeSlider
        size="sm"
        label={null}
        thumbFromLabel={`Black${name}`}
        thumbToLabel={`Brightest${name}`}
        max={SLIDER_STEPS}
        minRange={1}
        value={[(low - least) / step, (high - least) / step]}
        onChange={([from, to]) =>
          onChange(rounded({ ...channel, low: least + from * step, high: least + to * step }))
        }
      />
    </>
  );
}

/** It counts once it is typed to its end, since half of a number may lie on the wrong side of the other. */
function TypedNumber(props: { label: string; name: string; value: number; onDone: (value: number) => void }) {
  const [typed, setTyped] = useState<{ value: number | null } | null>(null);
  function finish(): void {
    if (typed?.value != null) props.onDone(typed.value);
    setTyped(null);
  }
  return (
    <NumberField
      size="xs"
      aria-label={props.name}
      leftSection={<Text size="xs">{props.label}</Text>}
      leftSectionWidth={46}
      leftSectionPointerEvents="none"
      value={typed ? typed.value : Number(props.value.toPrecision(6))}
      onChange={(value) => document.activeElement?.ariaLabel === props.name && setTyped({ value })}
      onBlur={finish}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
    />
  );
}

function Channels({ values, window }: { values: Values; window: DisplayWindow }) {
  const { windowing } = useEditor();
  const ranges = useMemo(() => values.planes.map(rangeOf), [values]);
  const isSingle = window.length === 1;
  const isCt = isSingle && (values.unit === "HU" || ranges[0][0] <= AIR);
  const change = (i: number) => (channel: ChannelWindow) => windowing.adjust(window.with(i, channel));
  return (
    <>
      <Group gap={4}>
        {(isCt ? CT_PRESETS : []).map(({ name, level, width }) => {
          const preset = around(level, width);
          const isOn = preset.low === window[0].low && preset.high === window[0].high;
          return (
            <Button
              key={name}
              size="compact-xs"
              variant={isOn ? "filled" : "default"}
              aria-pressed={isOn}
              onClick={() => windowing.adjust([preset])}
            >
              {name}
            </Button>
          );
        })}
        <Button size="compact-xs" variant="default" onClick={() => windowing.adjust(values.ownWindow)}>
          Auto
        </Button>
      </Group>
      {window.map((channel, i) => (
        <Stack key={i} gap={6}>
          {!isSingle && (
            <Checkbox
              size="xs"
              label={
                <>
                  <span className={classes.colour} style={{ background: channelColour(i).css }} /> Channel{" "}
                  {i + 1}
                </>
              }
              checked={channel.shown}
              onChange={() => change(i)({ ...channel, shown: !channel.shown })}
            />
          )}
          {channel.shown && (
            <ChannelFields
              name={isSingle ? "" : ` of channel ${i + 1}`}
              channel={channel}
              range={ranges[i]}
              isCt={isCt}
              onChange={change(i)}
            />
          )}
        </Stack>
      ))}
    </>
  );
}

function Sharing({ project, window }: { project: Project; window: DisplayWindow }) {
  const { windowing, openImage } = useEditor();
  const { own, owner } = windowing;
  const share = useAction(
    (choice: { owner: WindowOwner; window: DisplayWindow | null }) =>
      windowing.share(choice.owner, choice.window),
    {
      onSuccess: (_, choice) =>
        notify(`The ${choice.owner}'s window is ${choice.window ? "set" : "cleared"}.`),
    },
  );
  const owners = (["sequence", "project"] as const).filter(
    (each) =>
      covers(project.role, ROLE_TO_CHOOSE[each]) && (each === "project" || openImage?.image.sequence_id),
  );
  const theirs = owner ? `the ${owner}'s window` : "the automatic window";
  const button = (label: string, onClick: () => void, variant = "default") => (
    <Button key={label} size="compact-sm" variant={variant} disabled={share.isPending} onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <>
      <Text size="xs" fw={500} data-testid="window-owner">
        {own ? `Only you see this. The models see ${theirs}.` : `Everybody sees this: it is ${theirs}.`}
      </Text>
      <Group gap={4}>
        {owners
          .filter((each) => own || each !== owner)
          .map((each) =>
            button(
              `Use for the ${each}`,
              () => share.mutate({ owner: each, window }),
              own ? "light" : "default",
            ),
          )}
        {own
          ? button("Reset", () => windowing.adjust(null))
          : owner &&
            owners.includes(owner) &&
            button("Clear it", () => share.mutate({ owner, window: null }))}
      </Group>
      <Text size="xs" c="dimmed">
        {owners.length > 0
          ? "Once it is used, everybody and stock SAM see it, and learning goes on with it. Trained versions keep their own."
          : "Ask an admin to make it the project's window, so that the models see it too."}
      </Text>
    </>
  );
}

export function WindowPanel({ project }: { project: Project }) {
  const { windowing, pager } = useEditor();
  const { values } = useStore(windowing);
  useStore(pager);
  const { window } = windowing;
  return (
    <Paper withBorder shadow="md" p="xs" className={classes.panel} component="section" aria-label="Window">
      <Stack gap="xs">
        <Group justify="space-between">
          <Text size="sm" fw={600}>
            Window
          </Text>
          <CloseButton size="sm" aria-label="Close" onClick={() => windowing.setOpen(false)} />
        </Group>
        {values && window ? (
          <>
            <Channels values={values} window={window} />
            <Sharing project={project} window={window} />
          </>
        ) : (
          <Text size="sm">Fetching the image's values…</Text>
        )}
      </Stack>
    </Paper>
  );
}
