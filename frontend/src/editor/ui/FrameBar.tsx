import { ActionIcon, Group, Menu, Text } from "@mantine/core";
import { Check, Ellipsis, StepBack, StepForward } from "lucide-react";
import { memo, type ReactNode } from "react";

import { count } from "../../components/format";
import type { Command } from "../input/commands";
import { SEQUENCE_COMMANDS } from "../input/sequenceCommands";
import type { OpenSequence } from "../sequence/openSequence";
import type { Direction } from "../sequence/requests";
import { CommandButton, CommandIcon } from "./CommandButton";
import { FrameStatus } from "./FrameStatus";
import classes from "./sequence.module.css";
import { Strip } from "./Strip";
import { useEditor, useStore } from "./useStore";

const DIRECTIONS: Record<Direction, string> = {
  forward: "Carry forward",
  backward: "Carry backward",
  both: "Carry both ways",
};

function Place({ sequence: { frames, playhead } }: { sequence: OpenSequence }) {
  const { index } = useStore(playhead);
  const total = count(useStore(frames).imageIds.length);
  return (
    <Text size="sm" className={classes.place} w={`${2 * total.length + 3}ch`} data-testid="frame-number">
      {frames.count > 0 && `${count(index + 1)} / ${total}`}
    </Text>
  );
}

function Item({ command, icon, children }: { command: Command; icon?: ReactNode; children?: ReactNode }) {
  const editor = useEditor();
  const [key] = command.keys;
  return (
    <Menu.Item
      onClick={() => command.run(editor, key)}
      leftSection={icon}
      rightSection={<KeyHint name={key} />}
    >
      {children ?? command.label}
    </Menu.Item>
  );
}

function KeyHint({ name }: { name: string | false }) {
  return (
    <Text span size="xs" c="dimmed" ml="md">
      {name}
    </Text>
  );
}

function MenuItems({ sequence }: { sequence: OpenSequence }) {
  const { carrier, playhead, frames, tracks } = sequence;
  const { bench } = useEditor();
  const { showsGhosts } = useStore(bench.preferences);
  const { carry, carryBack, join, separate, beginRange, dismissRange, finishFrame, ghosts } =
    SEQUENCE_COMMANDS;
  const keyOf = (direction: string) =>
    direction === carrier.usualDirection ? carry.keys[0] : direction === "backward" && carryBack.keys[0];
  const whose = tracks.chosen ? "its" : "all";
  const where = playhead.range ? "in the range" : sequence.isCarriedBack ? "from here back" : "from here on";
  return (
    <>
      {(Object.keys(DIRECTIONS) as Direction[]).map((direction) => (
        <Menu.Item
          key={direction}
          onClick={() => void carrier.start(direction)}
          rightSection={<KeyHint name={keyOf(direction)} />}
        >
          {DIRECTIONS[direction]}
        </Menu.Item>
      ))}
      <Menu.Divider />
      <Item command={join} />
      <Item command={separate} />
      <Item command={ghosts} icon={showsGhosts && <Check size={14} />}>
        Show ghosts
      </Item>
      <Menu.Divider />
      <Item command={beginRange} />
      <Item command={dismissRange}>
        Remove {whose} suggestions {where}
      </Item>
      {bench.state.mode !== "review" && (
        <Item command={finishFrame}>Finish this {frames.word} and go on</Item>
      )}
      {frames.state.detail?.frames.complete.includes(true) && (
        <Menu.Item onClick={() => sequence.reopen().catch((error: Error) => bench.tell(error.message))}>
          Reopen every {frames.word}
        </Menu.Item>
      )}
    </>
  );
}

function CarryButton({ sequence: { carrier, playhead, frames } }: { sequence: OpenSequence }) {
  const { runs, isStarting } = useStore(carrier);
  useStore(frames);
  useStore(playhead);
  return (
    <>
      {(runs.length > 0 || isStarting) && (
        <CommandButton command={SEQUENCE_COMMANDS.stop} variant="filled" color="red">
          Stop
        </CommandButton>
      )}
      <CommandButton command={SEQUENCE_COMMANDS.carry} variant="light" disabled={isStarting}>
        {DIRECTIONS[carrier.usualDirection]}
      </CommandButton>
    </>
  );
}

/** Each part listens for itself, so that a new frame renders only what names it. */
export const FrameBar = memo(function FrameBar({ sequence }: { sequence: OpenSequence }) {
  return (
    <section className={classes.bar} aria-label="Sequence">
      <Strip sequence={sequence} />
      <div className={classes.row}>
        <Group gap={0} wrap="nowrap">
          <CommandIcon command={SEQUENCE_COMMANDS.previous} icon={StepBack} />
          <Place sequence={sequence} />
          <CommandIcon command={SEQUENCE_COMMANDS.next} icon={StepForward} />
        </Group>
        <div className={classes.status} data-testid="frame-status">
          <FrameStatus sequence={sequence} />
        </div>
        <Group gap={4} wrap="nowrap" ml="auto">
          <CarryButton sequence={sequence} />
          <Menu position="top-end" shadow="md" returnFocus={false}>
            <Menu.Target>
              <ActionIcon variant="default" size={30} aria-label="More for this sequence">
                <Ellipsis size={16} />
              </ActionIcon>
            </Menu.Target>
            <Menu.Dropdown>
              <MenuItems sequence={sequence} />
            </Menu.Dropdown>
          </Menu>
        </Group>
      </div>
    </section>
  );
});
