import { Divider } from "@mantine/core";
import {
  Brush,
  CircleMinus,
  Eraser,
  type LucideIcon,
  Maximize,
  MousePointer2,
  MousePointerClick,
  Pentagon,
  Redo2,
  SquareDashed,
  Undo2,
  ZoomIn,
  ZoomOut,
} from "lucide-react";

import { OBJECT_COMMANDS, TOOL_COMMANDS, VIEW_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import type { ToolName } from "../workbench/preferences";
import { CommandIcon, IconButton } from "./CommandButton";
import { DisplayMenu } from "./DisplayMenu";
import classes from "./editor.module.css";
import { MoreTools } from "./MoreTools";
import { useEditor, useStore } from "./useStore";
import { WindowButton } from "./WindowControls";

const TOOL_ICONS = {
  select: MousePointer2,
  box: SquareDashed,
  click: MousePointerClick,
  polygon: Pentagon,
  brush: Brush,
  eraser: Eraser,
} satisfies Partial<Record<ToolName, LucideIcon>>;

function ZoomLevel() {
  const { view } = useStore(useEditor().camera);
  return (
    <span className={classes.zoom} data-testid="zoom">
      {Math.round(view.scale * 100)}%
    </span>
  );
}

function UndoAndRedo({ openImage: { document, tools } }: { openImage: OpenImage }) {
  const { past, future } = useStore(document);
  const { open } = useStore(tools.polygon);
  const { verdicts } = useEditor();
  useStore(verdicts);
  const canUndo = past.length > 0 || verdicts.undoable !== null || open !== null || tools.polygon.canReopen;
  return (
    <>
      <CommandIcon command={OBJECT_COMMANDS.undo} icon={Undo2} disabled={!canUndo} position="right" />
      <CommandIcon
        command={OBJECT_COMMANDS.redo}
        icon={Redo2}
        disabled={future.length === 0}
        position="right"
      />
    </>
  );
}

export function ToolRail({ openImage }: { openImage: OpenImage }) {
  const { bench, windowing } = useEditor();
  const isWindowing = useStore(windowing).isOpen;
  const { tool } = useStore(bench.preferences);
  const { removes } = useStore(bench);
  return (
    <div className={classes.rail} role="group" aria-label="Tools">
      {(Object.keys(TOOL_ICONS) as (keyof typeof TOOL_ICONS)[]).map((name) => (
        <CommandIcon
          key={name}
          command={TOOL_COMMANDS[name]}
          icon={TOOL_ICONS[name]}
          isOn={name === tool && !isWindowing}
          position="right"
        />
      ))}
      <MoreTools />
      <Divider my={4} />
      <IconButton
        label="Negative clicks"
        shortcut="or right-click, or Alt"
        icon={CircleMinus}
        isOn={removes}
        position="right"
        onClick={() => bench.set({ removes: !removes })}
      />
      <UndoAndRedo openImage={openImage} />
      <div style={{ flex: 1 }} />
      <WindowButton />
      <DisplayMenu />
      <CommandIcon command={VIEW_COMMANDS.fit} icon={Maximize} position="right" />
      <CommandIcon command={VIEW_COMMANDS.zoomIn} icon={ZoomIn} position="right" />
      <ZoomLevel />
      <CommandIcon command={VIEW_COMMANDS.zoomOut} icon={ZoomOut} position="right" />
    </div>
  );
}
