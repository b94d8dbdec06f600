import { Button, Group, Loader, Slider, Text } from "@mantine/core";

import { isGuess } from "../document/labels";
import { IMAGE_COMMANDS, OBJECT_COMMANDS } from "../input/commands";
import { MAX_BRUSH_SIZE } from "../workbench/preferences";
import type { Labeller } from "../labelling/labeller";
import type { OpenImage } from "../navigation/openImage";
import type { OpenSequence } from "../sequence/openSequence";
import { Store } from "../store";
import { usesBrush } from "../tools";
import { CommandButton } from "./CommandButton";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

const NO_STORE = new Store({});
const WINDOW_HINT = "Drag on the image to change the window. With Ctrl, any tool does.";

/** The next thing that a newcomer should try. */
function hint({ bench, selected, selection, labels, isQuickPass }: Labeller): string {
  const { tool } = bench.preferences.state;
  if (tool === "polygon") {
    return selected
      ? "Click corners to add to the selected object, or right-click to cut. Enter closes the shape."
      : "Click the corners, or drag to trace. Enter closes the shape.";
  }
  if (tool === "split") return "Drag right across an object to split it, or click a loose piece.";
  if (tool === "region") return "Drag round a part in which every object is marked. Right-click reopens it.";
  if (tool === "ignore") return "Paint what should be neither taught nor scored. The right button erases.";
  if (selection.length > 1) return "M merges them. A number gives them a class.";
  if (selected?.locked) return "It is locked. Shift+L unlocks it.";
  if (tool === "eraser") return "Drag over a mask to trim it.";
  if (tool === "brush")
    return selected ? "Painting the selected object. Enter ends it." : "Paint to begin an object.";
  if (tool === "select")
    return "Click an object or draw round several. Drag a box, or click a point to remove it.";
  if (isQuickPass) return `One ${tool} for each object, then Enter for the next image.`;
  if (selected?.state === "confirmed" && tool === "box")
    return "Right-click to trim it, or press K and click to add.";
  if (selected?.box && tool === "box")
    return "Click to add, right-click to remove, Shift+drag to resize. Enter confirms.";
  if (selected) return "Click to add a missed part, right-click to remove one. Enter confirms.";
  if (labels.objects.some(isGuess))
    return `W dismisses an offer, a right-click trims it${tool === "box" ? ", a click beside it adds" : ""}.`;
  if (labels.objects.some(({ state }) => state === "suggested"))
    return "Dashed or white outlines are suggestions. Enter steps through them; A accepts all.";
  if (bench.state.mode === "review") return "Fix what is wrong and accept, or send it back.";
  if (labels.objects.length > 1 && !labels.complete)
    return "Mark the next object, or press L to find the rest. A finishes.";
  if (labels.objects.length > 0) return "Mark the next object, or press A when all are marked.";
  return tool === "box" ? "Drag a box round an object, or press K and click on one." : "Click on an object.";
}

/** In a sequence, where that is something else than on a lone image. */
function sequenceHint({ frames, tracks }: OpenSequence, labeller: Labeller): string | undefined {
  const { bench, selected, labels, isQuickPass } = labeller;
  const { continued, classes, mode } = bench.state;
  const { word } = frames;
  if (!["box", "click", "brush"].includes(bench.preferences.state.tool)) return undefined;
  if (isQuickPass) return `Mark each object, then Enter for the next ${word}.`;
  if (continued) {
    const name = classes.find(({ id }) => id === continued.class_id)?.name ?? "object";
    return `What you draw now is the same ${name}. For another object, press Esc first.`;
  }
  if (mode === "review") return undefined;
  if (selected && isGuess(selected)) return "Click to add, right-click to remove. T carries that on.";
  if (selected && !selected.track && tracks.likelySame)
    return "Y makes it the same object as its ghost. T carries it on.";
  if (selected) return `Correct it, then T carries it on to the other ${word}s.`;
  if (labels.objects.some(({ mask, track }) => mask && track))
    return "Click an object to correct it. T carries all on.";
  return undefined;
}

function BrushSize() {
  const { preferences } = useEditor().bench;
  const { brushSize } = useStore(preferences);
  // On a logarithmic scale, the small sizes are as easy to reach as the large.
  return (
    <Group gap={8} wrap="nowrap">
      <Slider
        w={110}
        size="sm"
        thumbLabel="Brush size"
        label={null}
        min={0}
        max={Math.log(MAX_BRUSH_SIZE)}
        step={0.05}
        value={Math.log(brushSize)}
        onChange={(value) => {
          const round = value > Math.log(brushSize) ? Math.ceil : Math.floor;
          preferences.set({ brushSize: Math.min(round(Math.exp(value)), MAX_BRUSH_SIZE) });
        }}
      />
      <Text size="xs" w={44}>
        {brushSize} px
      </Text>
    </Group>
  );
}

function Actions({ labeller }: { labeller: Labeller }) {
  const editor = useEditor();
  const { mode } = editor.bench.state;
  const { objects } = labeller.labels;
  const { confirm, dismissAll } = OBJECT_COMMANDS;
  const { finish, nothingHere } = IMAGE_COMMANDS;
  const isConfirming =
    mode !== "quick" && (labeller.selection.length > 0 || editor.bench.preferences.state.tool === "polygon");
  const main = isConfirming ? "default" : "filled";
  // Buttons that came and went with each carried frame would leave the hint no room.
  const isCarried = objects.some(({ track }) => track);
  const every = editor.sequence && `all ${editor.sequence.frames.word}s`;
  return (
    <>
      {isConfirming && (
        <CommandButton command={confirm} variant="filled">
          {labeller.selection.length > 0 && labeller.selection.every(({ state }) => state === "confirmed")
            ? "Done"
            : "Confirm"}
        </CommandButton>
      )}
      {mode === "review" && (
        <>
          <Button size="xs" variant="default" onClick={() => editor.bench.set({ dialog: "sendBack" })}>
            Send back
          </Button>
          <CommandButton command={finish} variant={main}>
            {every
              ? `Accept ${every}`
              : labeller.hasSuggestions
                ? "Accept all"
                : editor.openImage?.isEdited()
                  ? "Accept with fixes"
                  : "Accept"}
          </CommandButton>
        </>
      )}
      {mode === "label" && !isCarried && objects.some(isGuess) && <CommandButton command={dismissAll} />}
      {mode !== "review" && !isCarried && objects.every(isGuess) && <CommandButton command={nothingHere} />}
      {mode === "quick" && !objects.every(isGuess) && (
        <CommandButton command={confirm} variant="filled">
          Finish
        </CommandButton>
      )}
      {mode !== "review" && every && <CommandButton command={finish}>Finish {every}</CommandButton>}
      {mode === "label" && !every && objects.length > 0 && (
        <CommandButton command={finish} variant={main}>
          {labeller.hasSuggestions ? "Accept all and finish" : "Finish"}
        </CommandButton>
      )}
    </>
  );
}

export function BottomBar({ openImage: { labeller, document, prompter } }: { openImage: OpenImage }) {
  const { bench, sequence } = useEditor();
  const { tool, showsHints } = useStore(bench.preferences);
  const { questions, isSearching } = useStore(prompter);
  const isWaiting = isSearching || questions.length > 0;
  useStore(bench);
  useStore(document);
  useStore(labeller);
  useStore<object>(sequence?.frames ?? NO_STORE);
  const isWindowing = useStore(useEditor().windowing).isOpen;
  return (
    <div className={classes.bottom}>
      {usesBrush(tool) && <BrushSize />}
      <Group className={classes.stretch} gap={8} pl={4} wrap="nowrap">
        {isWaiting && (
          <Loader size={14} className="appear-late" role="status" aria-label="Waiting for the model" />
        )}
        <Text size="sm" c="dimmed" truncate>
          {isWindowing
            ? WINDOW_HINT
            : showsHints &&
              bench.classId !== undefined &&
              ((sequence && sequenceHint(sequence, labeller)) ?? hint(labeller))}
        </Text>
      </Group>
      <Actions labeller={labeller} />
    </div>
  );
}
