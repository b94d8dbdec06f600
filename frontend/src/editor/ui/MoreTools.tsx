import { ActionIcon, Indicator, Menu, Text } from "@mantine/core";
import {
  Ban,
  Check,
  Ellipsis,
  Grid2x2,
  type LucideIcon,
  ScanSearch,
  Scissors,
  SquareCheckBig,
  SquaresSubtract,
} from "lucide-react";

import { type Command, CROWD_COMMANDS, TOOL_COMMANDS } from "../input/commands";
import type { ToolName } from "../workbench/preferences";
import { useEditor, useStore } from "./useStore";

const RARE_TOOLS: readonly [ToolName, LucideIcon][] = [
  ["split", Scissors],
  ["region", SquareCheckBig],
  ["ignore", Ban],
];

function Item({ command, icon: Icon, isOn }: { command: Command; icon: LucideIcon; isOn?: boolean }) {
  const editor = useEditor();
  const [key] = command.keys;
  return (
    <Menu.Item
      leftSection={isOn ? <Check size={16} aria-label="On" /> : <Icon size={16} />}
      rightSection={
        <Text span size="xs" c="dimmed" ml="sm">
          {key}
        </Text>
      }
      onClick={() => command.run(editor, key)}
    >
      {command.label}
    </Menu.Item>
  );
}

/** The tools that only some work needs, behind one button. It shows the one in use. */
export function MoreTools() {
  const { bench } = useEditor();
  const { tool, avoidsLabels } = useStore(bench.preferences);
  const { showsGaps } = useStore(bench);
  const inUse = RARE_TOOLS.find(([name]) => name === tool);
  const Icon = inUse?.[1] ?? Ellipsis;
  return (
    <Menu position="right-start" shadow="md" returnFocus={false} withInitialFocusPlaceholder={false}>
      <Indicator disabled={!avoidsLabels} size={8} offset={5}>
        <Menu.Target>
          <ActionIcon
            size="lg"
            display="flex"
            variant={inUse ? "filled" : "subtle"}
            color={inUse ? undefined : "gray"}
            aria-label="More tools"
            title={avoidsLabels ? "More tools. Drawing only on unlabelled pixels (U)" : "More tools"}
          >
            <Icon size={18} />
          </ActionIcon>
        </Menu.Target>
      </Indicator>
      <Menu.Dropdown>
        <Item command={CROWD_COMMANDS.findTheRest} icon={ScanSearch} />
        {RARE_TOOLS.map(([name, icon]) => (
          <Item key={name} command={TOOL_COMMANDS[name]} icon={icon} isOn={name === tool} />
        ))}
        <Menu.Divider />
        <Item command={CROWD_COMMANDS.avoidLabels} icon={SquaresSubtract} isOn={avoidsLabels} />
        <Item command={CROWD_COMMANDS.showGaps} icon={Grid2x2} isOn={showsGaps} />
      </Menu.Dropdown>
    </Menu>
  );
}
