import {
  ActionIcon,
  Badge,
  Button,
  Divider,
  Group,
  Loader,
  SegmentedControl,
  Text,
  Title,
  Tooltip,
} from "@mantine/core";
import {
  ArrowLeft,
  ChevronLeft,
  ChevronRight,
  History,
  Keyboard,
  ListOrdered,
  PanelRight,
  Undo2,
} from "lucide-react";
import { Link } from "react-router";

import { useMe } from "../../auth/session";
import { count } from "../../components/format";
import { finishedCount, STATES } from "../../gallery/states";
import type { Project } from "../../projects/queries";
import { ColourSchemeButton } from "../../shell/ColourSchemeButton";
import { covers } from "../../team/roles";
import { IMAGE_COMMANDS, VIEW_COMMANDS } from "../input/commands";
import type { Mode } from "../workbench/workbench";
import type { OpenImage } from "../navigation/openImage";
import { CommandIcon, IconButton } from "./CommandButton";
import classes from "./editor.module.css";
import { SaveIndicator } from "./SaveIndicator";
import { useEditor, useStore } from "./useStore";

const MODES: readonly { value: Mode; label: string }[] = [
  { value: "label", label: "Label" },
  { value: "quick", label: "Quick pass" },
  { value: "review", label: "Review" },
];

function ImageName({ openImage: { image, document } }: { openImage: OpenImage }) {
  const { complete } = useStore(document).labels;
  const isOthers = image.assignee_id !== useMe().id && image.assignee && !complete;
  const other = image.open_by ? `${image.open_by} has it open` : isOthers && `Assigned to ${image.assignee}`;
  const isReviewed = image.state === (complete ? "accepted" : "rejected");
  const state = isReviewed ? STATES[image.state] : complete && STATES.complete;
  return (
    <>
      <Text size="sm" c="dimmed" truncate title={image.name} data-testid="image-name">
        {image.name}
      </Text>
      {state && (
        <Badge color={state.colour} flex="none">
          {state.label}
        </Badge>
      )}
      {other && (
        <Badge color="yellow" title={other} data-testid="other-person">
          {other}
        </Badge>
      )}
    </>
  );
}

function UndoVerdict() {
  const { verdicts } = useEditor();
  useStore(verdicts);
  const { undoable } = verdicts;
  if (!undoable) return null;
  return (
    <Tooltip label={`Go back to ${undoable.image.name}`}>
      <Button
        size="compact-xs"
        variant="default"
        leftSection={<Undo2 size={13} />}
        onClick={() => void verdicts.undo()}
      >
        Undo “{undoable.label}”
      </Button>
    </Tooltip>
  );
}

export function TopBar({ project, onTogglePanel }: { project: Project; onTogglePanel: () => void }) {
  const editor = useEditor();
  const { openImage, isMoving } = useStore(editor.pager);
  const { mode } = useStore(editor.bench);
  const { followsQueue } = useStore(editor.navigator);
  const back = followsQueue
    ? { label: "Back to the project", to: "" }
    : { label: "Back to the images", to: `/images?${editor.navigator.gallery.filters}` };
  return (
    <header className={classes.top}>
      <Tooltip label={back.label}>
        <ActionIcon
          component={Link}
          to={`/projects/${project.id}${back.to}`}
          variant="subtle"
          color="gray"
          size="lg"
          aria-label={back.label}
        >
          <ArrowLeft size={18} />
        </ActionIcon>
      </Tooltip>
      <Group className={classes.stretch} gap="xs" wrap="nowrap">
        <Title order={1} size="sm" lineClamp={1} maw="50%" flex="none">
          {project.name}
        </Title>
        {openImage && <ImageName openImage={openImage} />}
        {isMoving && (
          <Loader size={14} className="appear-late" role="status" aria-label="Opening the image" />
        )}
      </Group>
      <UndoVerdict />
      <SaveIndicator />
      <SegmentedControl
        size="xs"
        aria-label="Mode"
        value={mode}
        data={MODES.filter(({ value }) => value !== "review" || covers(project.role, "reviewer"))}
        onChange={(value) => editor.setMode(value as Mode)}
      />
      <Group gap={2} wrap="nowrap">
        <CommandIcon command={IMAGE_COMMANDS.previous} icon={ChevronLeft} />
        <Text size="xs" c="dimmed">
          {count(finishedCount(project))} of {count(project.counts.images)} finished
        </Text>
        <CommandIcon command={IMAGE_COMMANDS.next} icon={ChevronRight} />
        <IconButton
          label="Follow the queue"
          shortcut={
            followsQueue
              ? "on: the most useful image comes next"
              : "off: images come as the gallery lists them"
          }
          icon={ListOrdered}
          isOn={followsQueue}
          isQuiet
          onClick={() => editor.navigator.set({ followsQueue: !followsQueue })}
        />
        <Divider orientation="vertical" mx={6} my={6} />
        <IconButton
          label="History"
          icon={History}
          disabled={!openImage}
          onClick={() => editor.bench.set({ dialog: "history" })}
        />
        <CommandIcon command={VIEW_COMMANDS.help} icon={Keyboard} />
        <ColourSchemeButton />
        <IconButton
          label="Show or hide the side panel"
          icon={PanelRight}
          disabled={!openImage}
          onClick={onTogglePanel}
        />
      </Group>
    </header>
  );
}
