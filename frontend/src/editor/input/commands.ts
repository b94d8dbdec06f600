/** Everything that has a key. The buttons, the keyboard and the list of keys all read this table. */
import { toImage } from "../canvas/viewport";
import { extent } from "../document/labels";
import { clamp, moveBox } from "../geometry";
import type { Editor } from "../session/editor";
import { MAX_BRUSH_SIZE, type ToolName } from "../workbench/preferences";
import type { Labeller } from "../labelling/labeller";
import { restack, toggleLock } from "../labelling/arranging";
import { fillGaps, fillHoles, merge, removeSpecks } from "../labelling/reshaping";
import { findTheRest } from "../labelling/searches";
import { takeBack } from "../tools/tool";

export interface Command {
  readonly label: string;
  /** As `keyName` writes them. The first is shown on the button. */
  readonly keys: readonly string[];
  readonly run: (editor: Editor, key: string) => void;
  /** Holding the key repeats it. */
  readonly repeats?: boolean;
}

const PAN_STEP = 80;
const ARROWS: Record<string, { x: number; y: number }> = {
  "←": { x: -1, y: 0 },
  "→": { x: 1, y: 0 },
  "↑": { x: 0, y: -1 },
  "↓": { x: 0, y: 1 },
};
export const CLASS_KEYS = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "0"];

function onImage(run: (labeller: Labeller, editor: Editor, key: string) => void): Command["run"] {
  return (editor, key) => {
    const { openImage } = editor;
    // While another frame is on its way, the key was meant for that.
    if (openImage && !editor.pager.isTurning) run(openImage.labeller, editor, key);
  };
}

function tool(name: ToolName, label: string, key: string): Command {
  return { label, keys: [key], run: (editor) => editor.pickTool(name) };
}

/** In the middle of a gesture, the key takes back its last press instead. */
function unlessBusy(run: Command["run"]): Command["run"] {
  return (editor, key) => (editor.tool?.isBusy ? takeBack(editor.tool) : run(editor, key));
}

/** An edit of whole objects ends the gesture first, so that neither undoes the other. */
function edit(label: string, key: string, run: (labeller: Labeller) => void): Command {
  return {
    label,
    keys: [key],
    run: onImage((labeller, { openImage }) => {
      openImage!.settleGesture();
      run(labeller);
    }),
  };
}

function toggle(
  label: string,
  key: string,
  name: "outlineOnly" | "coloursByObject" | "avoidsLabels",
): Command {
  return {
    label,
    keys: [key],
    run: ({ bench: { preferences } }) => preferences.set({ [name]: !preferences.state[name] }),
  };
}

function resizeBrush({ bench: { preferences } }: Editor, key: string): void {
  const size = preferences.state.brushSize;
  const wanted = key === "]" ? Math.ceil(size * 1.2) : Math.floor(size / 1.2);
  preferences.set({ brushSize: clamp(wanted, 1, MAX_BRUSH_SIZE) });
}

function stepSelection(labeller: Labeller, { camera }: Editor, key: string): void {
  const objects = labeller.visibleObjects;
  const index = objects.findIndex((object) => object === labeller.selected);
  const next = objects.at(key === "." ? (index + 1) % objects.length : Math.max(index, 0) - 1);
  if (!next) return;
  labeller.select(next.id);
  camera.reveal(extent(next));
}

function arrow(labeller: Labeller, { bench, camera }: Editor, key: string): void {
  const { x, y } = ARROWS[key];
  const box = bench.preferences.state.tool === "select" && labeller.selectedBox;
  if (box) labeller.setBox(moveBox(box, { x, y }, labeller.image));
  else camera.panBy({ x: -x * PAN_STEP, y: -y * PAN_STEP });
}

export const TOOL_COMMANDS = {
  select: tool("select", "Select", "V"),
  box: tool("box", "Box", "R"),
  click: tool("click", "Click", "K"),
  polygon: tool("polygon", "Polygon", "P"),
  brush: tool("brush", "Brush", "B"),
  eraser: tool("eraser", "Eraser", "E"),
  split: tool("split", "Split", "C"),
  region: tool("region", "Finish a region", "Shift+R"),
  ignore: tool("ignore", "Paint ignored pixels", "I"),
} satisfies Record<ToolName, Command>;

export const OBJECT_COMMANDS = {
  confirm: { label: "Confirm", keys: ["Enter", "N"], run: (editor) => editor.confirm() },
  cancel: {
    label: "Cancel, or deselect",
    keys: ["Esc"],
    run: onImage((labeller, { tool }) => {
      labeller.bench.tell(null);
      if (tool?.isBusy) tool.cancel();
      else labeller.select(null);
    }),
  },
  remove: {
    label: "Delete",
    keys: ["Delete", "Backspace"],
    run: unlessBusy(onImage((labeller) => labeller.remove(labeller.selection))),
  },
  dismiss: {
    label: "Dismiss the offer under the pointer",
    keys: ["W"],
    run: unlessBusy(
      onImage((labeller, { camera, cursor }) =>
        labeller.dismiss(cursor && toImage(camera.state.view, cursor)),
      ),
    ),
  },
  dismissAll: {
    label: "Dismiss all",
    keys: ["Shift+W"],
    run: unlessBusy(onImage((labeller) => labeller.dismissAll())),
  },
  setClass: {
    label: "Class",
    keys: CLASS_KEYS,
    run: onImage((labeller, { bench }, key) => {
      const chosen = bench.state.classes.at(CLASS_KEYS.indexOf(key));
      if (chosen) labeller.setClass(chosen.id);
    }),
  },
  step: { label: "Previous and next object", keys: [",", "."], run: onImage(stepSelection), repeats: true },
  hide: {
    label: "Hide the object",
    keys: ["H"],
    run: onImage((labeller) => labeller.hide(labeller.selection)),
  },
  brushSize: { label: "Smaller and larger brush", keys: ["[", "]"], run: resizeBrush, repeats: true },
  undo: {
    label: "Undo",
    keys: ["Ctrl+Z"],
    run: unlessBusy((editor) => editor.undo()),
    repeats: true,
  },
  redo: {
    label: "Redo",
    keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
    run: onImage(({ document }) => document.redo()),
    repeats: true,
  },
} satisfies Record<string, Command>;

export const CROWD_COMMANDS = {
  findTheRest: edit("Find the rest", "L", (labeller) => void findTheRest(labeller)),
  selectAll: edit("Select all", "Ctrl+A", (labeller) => labeller.selectAll(labeller.visibleObjects)),
  merge: edit("Merge", "M", merge),
  toBack: edit("Send to back", "Shift+B", (labeller) => restack(labeller, "back")),
  toFront: edit("Bring to front", "Shift+F", (labeller) => restack(labeller, "front")),
  lock: edit("Lock or unlock", "Shift+L", toggleLock),
  removeSpecks: edit("Remove specks", "J", removeSpecks),
  fillHoles: edit("Fill holes", "Shift+J", fillHoles),
  avoidLabels: toggle("Draw only on unlabelled pixels", "U", "avoidsLabels"),
  showGaps: {
    label: "Show the gaps",
    keys: ["G"],
    run: ({ bench }) => bench.set({ showsGaps: !bench.state.showsGaps }),
  },
  fillGaps: edit("Fill the gaps", "Shift+G", fillGaps),
} satisfies Record<string, Command>;

export const IMAGE_COMMANDS = {
  finish: {
    label: "Accept all, finish and go on",
    keys: ["A", "Shift+Enter"],
    run: ({ verdicts }) => verdicts.finish(true),
  },
  nothingHere: { label: "Nothing here", keys: ["X"], run: ({ verdicts }) => verdicts.nothingHere() },
  next: { label: "Next image, without finishing", keys: ["F"], run: ({ pager }) => void pager.next(true) },
  previous: { label: "Previous image", keys: ["D"], run: ({ pager }) => void pager.previous() },
  suggest: {
    label: "Suggest masks",
    keys: ["S"],
    run: onImage((labeller) => void labeller.askForSuggestions()),
  },
  quickPass: {
    label: "Quick pass on or off",
    keys: ["Q"],
    run: (editor) => editor.setMode(editor.bench.state.mode === "quick" ? "label" : "quick"),
  },
  save: { label: "Save now", keys: ["Ctrl+S"], run: ({ outbox }) => void outbox.sendAll() },
} satisfies Record<string, Command>;

export const VIEW_COMMANDS = {
  zoomIn: { label: "Zoom in", keys: ["+", "="], run: ({ camera, cursor }) => camera.zoomStep(1, cursor) },
  zoomOut: { label: "Zoom out", keys: ["-"], run: ({ camera, cursor }) => camera.zoomStep(-1, cursor) },
  fit: { label: "Fit the image", keys: ["Z"], run: ({ camera }) => camera.fit() },
  arrows: {
    label: "Pan, or nudge a box with Select",
    keys: Object.keys(ARROWS),
    run: onImage(arrow),
    repeats: true,
  },
  outline: toggle("Outlines only", "O", "outlineOnly"),
  colours: toggle("Colour by object", "Shift+O", "coloursByObject"),
  window: {
    label: "Window and channels of a deep image",
    keys: ["Shift+V"],
    run: ({ windowing }) => windowing.setOpen(!windowing.state.isOpen),
  },
  hideAll: {
    label: "Hide all objects",
    keys: ["Shift+H"],
    run: ({ bench }) => bench.set({ masksHidden: !bench.state.masksHidden }),
  },
  help: { label: "List the keys", keys: ["?"], run: ({ bench }) => bench.set({ dialog: "keys" }) },
} satisfies Record<string, Command>;

export const COMMAND_GROUPS: Record<string, readonly Command[]> = {
  Tools: Object.values(TOOL_COMMANDS),
  Objects: Object.values(OBJECT_COMMANDS),
  Images: Object.values(IMAGE_COMMANDS),
  View: Object.values(VIEW_COMMANDS),
  "Crowded images": Object.values(CROWD_COMMANDS),
};
