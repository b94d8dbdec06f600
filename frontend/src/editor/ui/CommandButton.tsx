import { ActionIcon, Button, type ButtonProps, type FloatingPosition, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import type { Command } from "../input/commands";
import classes from "./editor.module.css";
import { useEditor } from "./useStore";

interface IconProps {
  icon: LucideIcon;
  isOn?: boolean;
  /** On is shown softly, for a switch that is usually on. */
  isQuiet?: boolean;
  disabled?: boolean;
  position?: FloatingPosition;
}

export function IconButton(props: IconProps & { label: string; shortcut?: string; onClick: () => void }) {
  const { icon: Icon, label, shortcut, isOn, isQuiet, disabled, position, onClick } = props;
  return (
    <Tooltip label={shortcut ? `${label} (${shortcut})` : label} position={position}>
      <ActionIcon
        size="lg"
        variant={isOn ? (isQuiet ? "light" : "filled") : "subtle"}
        color={isOn ? undefined : "gray"}
        bg={disabled ? "transparent" : undefined}
        aria-label={label}
        aria-pressed={isOn}
        disabled={disabled}
        onClick={onClick}
      >
        <Icon size={18} />
      </ActionIcon>
    </Tooltip>
  );
}

export function CommandIcon({ command: { label, keys, run }, ...props }: IconProps & { command: Command }) {
  const editor = useEditor();
  return <IconButton label={label} shortcut={keys[0]} onClick={() => run(editor, keys[0])} {...props} />;
}

export function CommandButton({
  command,
  children,
  ...props
}: ButtonProps & { command: Command; children?: ReactNode }) {
  const editor = useEditor();
  const [key] = command.keys;
  return (
    <Button size="xs" variant="default" onClick={() => command.run(editor, key)} {...props}>
      {children ?? command.label}
      <kbd className={classes.key} aria-hidden>
        ({key})
      </kbd>
    </Button>
  );
}
