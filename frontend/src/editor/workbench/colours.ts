import type { LabelObject } from "../document/labels";
import { colourOf, type Workbench } from "./workbench";

const HUES = 24;

function fromHue(hue: number, saturation: number): string {
  const channel = (shift: number) => {
    const sector = (shift + hue * 6) % 6;
    const level = 1 - saturation * Math.max(Math.min(sector, 4 - sector, 1), 0);
    return Math.round(level * 245)
      .toString(16)
      .padStart(2, "0");
  };
  return `#${channel(5)}${channel(3)}${channel(1)}`;
}

const OWN_COLOURS = [0.95, 0.6].flatMap((saturation) =>
  Array.from({ length: HUES }, (_, step) => fromHue(step / HUES, saturation)),
);
const known = new WeakMap<LabelObject, string>();

/** One of many, and always the same for one id or track. */
export function colourOfKey(key: string): string {
  let hash = 0;
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x9e3779b1);
  return OWN_COLOURS[Math.floor(((hash >>> 0) / 2 ** 32) * OWN_COLOURS.length)];
}

/** Its class's or, when colouring by object, its own. A thing on a track has one colour in every frame. */
export function colourOfObject(bench: Workbench, object: LabelObject): string {
  if (!bench.preferences.state.coloursByObject) return colourOf(bench.state.classes, object.class_id);
  const colour = known.get(object) ?? colourOfKey(object.track || object.id);
  known.set(object, colour);
  return colour;
}
