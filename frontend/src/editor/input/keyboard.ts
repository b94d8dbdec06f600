import type { Editor } from "../session/editor";
import { type Command, COMMAND_GROUPS } from "./commands";
import { SEQUENCE_COMMANDS, type SequenceCommand } from "./sequenceCommands";

const SHORT_NAMES: Record<string, string> = {
  Escape: "Esc",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};
/** A focused control keeps the keys that work it. */
const CONTROL_KEYS = new Set(["Enter", " ", "←", "→", "↑", "↓"]);

function keyName({ key, code, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  // On a Cyrillic or Greek layout, a letter's place on the keyboard stands in for it.
  const isOtherScript = /^\p{L}$/u.test(key) && !/^\p{Script=Latin}$/u.test(key) && code.startsWith("Key");
  const name =
    SHORT_NAMES[key] ?? (isOtherScript ? code.slice(3) : key.length === 1 ? key.toUpperCase() : key);
  // Many layouts need Shift for digits and signs, so there it is part of the character.
  const isShifted = shiftKey && /^[A-Z]/.test(name);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${isShifted ? "Shift+" : ""}${name}`;
}

function belongsToPage(event: KeyboardEvent, key: string): boolean {
  const target = event.target as Element;
  if (document.querySelector("[aria-modal=true]")) return true;
  if (
    target.closest("input:not([type=radio], [type=checkbox]), textarea, select, [role=dialog], [role=menu]")
  ) {
    return true;
  }
  return CONTROL_KEYS.has(key) && target.closest("a, button, input, [role=slider]") !== null;
}

export function commandFor(key: string, editor: Editor): Command | undefined {
  const { sequence } = editor;
  const commands: SequenceCommand[] = [
    ...(sequence ? Object.values(SEQUENCE_COMMANDS) : []),
    ...Object.values(COMMAND_GROUPS).flat(),
  ];
  return commands.find(({ keys, applies }) => keys.includes(key) && (applies?.(sequence!, editor) ?? true));
}

export function listenToKeys(editor: Editor, signal: AbortSignal): void {
  const { bench } = editor;
  const holdSpace = (pans: boolean) => pans !== bench.state.pans && bench.set({ pans });

  function keyDown(event: KeyboardEvent): void {
    // AltGr, which types [ and ] on many layouts, is reported as Ctrl and Alt on Windows.
    const key = event.getModifierState("AltGraph") ? event.key : keyName(event);
    if (belongsToPage(event, key) || (event.altKey && /^[A-Z←→]/.test(key))) return;
    const command = commandFor(key, editor);
    if (key === " ") holdSpace(true);
    else if (!command) return;
    event.preventDefault();
    editor.openImage?.effort.activity();
    if (!event.repeat || command?.repeats) command?.run(editor, key);
  }

  window.addEventListener("keydown", keyDown, { signal });
  window.addEventListener(
    "keyup",
    (event) => {
      if (event.key === " ") holdSpace(false);
      // After a negative click, a lone Alt would open the browser's menu.
      if (event.key === "Alt") event.preventDefault();
    },
    { signal },
  );
  window.addEventListener("blur", () => holdSpace(false), { signal });
}
