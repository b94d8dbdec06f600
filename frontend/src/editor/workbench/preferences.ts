import { Store } from "../store";

export type ToolName =
  "select" | "box" | "click" | "polygon" | "brush" | "eraser" | "split" | "region" | "ignore";

/** How a person likes to work on one project. */
export interface Preferences {
  readonly tool: ToolName;
  readonly classId: number | null;
  /** A diameter, in image pixels. */
  readonly brushSize: number;
  /** New masks take only pixels that have no label. */
  readonly avoidsLabels: boolean;
  readonly coloursByObject: boolean;
  readonly opacity: number;
  readonly outlineOnly: boolean;
  readonly brightness: number;
  readonly contrast: number;
  readonly showsHints: boolean;
  readonly showsGhosts: boolean;
}

export const MAX_BRUSH_SIZE = 500;

export const DEFAULT_DISPLAY = {
  opacity: 0.4,
  outlineOnly: false,
  coloursByObject: false,
  brightness: 1,
  contrast: 1,
} as const;
const DEFAULTS: Preferences = {
  tool: "box",
  classId: null,
  brushSize: 15,
  avoidsLabels: false,
  showsHints: true,
  showsGhosts: true,
  ...DEFAULT_DISPLAY,
};

export function loadPreferences(userId: number, projectId: number): Store<Preferences> {
  const key = `fewmask.editor.1.${userId}.${projectId}`;
  const stored = JSON.parse(localStorage.getItem(key) ?? "{}") as Partial<Preferences>;
  const preferences = new Store({ ...DEFAULTS, ...stored });
  preferences.subscribe(() => {
    try {
      localStorage.setItem(key, JSON.stringify(preferences.state));
    } catch {
      // With the browser's storage full, preferences last until the page closes.
    }
  });
  return preferences;
}
