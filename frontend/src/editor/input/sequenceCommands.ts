/** The keys of a sequence. While one is open, they come before any other use of the same keys. */
import type { OpenSequence } from "../sequence/openSequence";
import type { Editor } from "../session/editor";
import { type Command, OBJECT_COMMANDS } from "./commands";

export interface SequenceCommand extends Command {
  /** Where this is false, the key keeps its usual meaning. */
  readonly applies?: (sequence: OpenSequence, editor: Editor) => boolean;
}

const LEAP = 10;

function onSequence(run: (sequence: OpenSequence, editor: Editor, key: string) => unknown): Command["run"] {
  return (editor, key) => void (editor.sequence && run(editor.sequence, editor, key));
}

function step(label: string, key: string, by: number): Command {
  return { label, keys: [key], run: onSequence(({ playhead }) => playhead.step(by)), repeats: true };
}

export const SEQUENCE_COMMANDS = {
  previous: step("Previous frame", ",", -1),
  next: step("Next frame", ".", 1),
  leap: {
    label: "Ten frames back or on",
    keys: ["PageUp", "PageDown"],
    run: onSequence(({ playhead }, _, key) => playhead.step(key === "PageUp" ? -LEAP : LEAP)),
    repeats: true,
  },
  ends: {
    label: "First and last frame",
    keys: ["Home", "End"],
    run: onSequence(({ playhead }, _, key) => playhead.goTo(key === "Home" ? 0 : Infinity)),
  },
  stepObject: {
    ...OBJECT_COMMANDS.step,
    keys: ["<", ">"],
    run: (editor, key) => OBJECT_COMMANDS.step.run(editor, key === ">" ? "." : ","),
  },
  carry: { label: "Carry on", keys: ["T"], run: onSequence(({ carrier }) => carrier.start()) },
  carryBack: {
    label: "Carry backward",
    keys: ["Shift+T"],
    run: onSequence(({ carrier }) => carrier.start("backward")),
  },
  stop: {
    label: "Stop carrying, or drop the range",
    keys: ["Esc"],
    applies: ({ carrier, playhead }, { tool }) =>
      !tool?.isBusy && (carrier.isBusy || playhead.range !== null),
    run: onSequence(({ carrier, playhead }) =>
      carrier.isBusy ? carrier.stop() : playhead.set({ anchor: null }),
    ),
  },
  beginRange: {
    label: "Begin a range here",
    keys: ["Shift+I"],
    run: onSequence(({ playhead }) => playhead.set({ anchor: playhead.state.index })),
  },
  acceptRange: {
    label: "Accept the range",
    keys: ["Enter"],
    applies: ({ playhead }, { tool }) => !tool?.isBusy && playhead.range !== null,
    run: onSequence((sequence) => sequence.acceptRange()),
  },
  dismissRange: {
    label: "Remove suggestions from here on",
    keys: ["Shift+Delete", "Shift+Backspace"],
    run: onSequence((sequence) => sequence.dismissRange()),
  },
  join: {
    label: "Same object as its ghost",
    keys: ["Y"],
    run: onSequence(({ tracks }, { pager }) => pager.steadyImage && tracks.join()),
  },
  separate: {
    label: "Not the same object",
    keys: ["Shift+Y"],
    run: onSequence(({ tracks }, { pager }) => pager.steadyImage && tracks.separate()),
  },
  ghosts: {
    label: "Ghosts on or off",
    keys: ["Shift+N"],
    run: ({ bench: { preferences } }) => preferences.set({ showsGhosts: !preferences.state.showsGhosts }),
  },
  finishFrame: {
    label: "Finish this frame and go on",
    keys: ["Shift+Enter"],
    applies: (_, { bench }) => bench.state.mode !== "review",
    run: ({ verdicts }) => verdicts.finishImage(true),
  },
} satisfies Record<string, SequenceCommand>;
