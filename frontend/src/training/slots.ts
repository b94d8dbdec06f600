import type { Schemas } from "../api/client";

export type Slot = keyof Schemas["Live"];
export type Version = Schemas["Version"];

export const STOCK = "sam";

export const SLOTS: Record<Slot, { title: string; short: string }> = {
  box: { title: "When you draw a box", short: "Box" },
  click: { title: "When you click", short: "Click" },
  automatic: { title: "With no box or click", short: "Automatic" },
};

export const ALL_SLOTS = Object.keys(SLOTS) as Slot[];

export function modelName(name: string | null): string {
  if (name === null) return "No model yet";
  return name === STOCK ? "Stock SAM" : name;
}

/** A version's score in a slot. One on held-out images is preferred to a fit to its own masks. */
export function scoreIn(version: Version | undefined, slot: Slot): Schemas["SlotScore"] | undefined {
  const scores = version?.scores.filter((score) => score.slot === slot && score.iou !== null) ?? [];
  return scores.find(({ basis }) => basis === "held-out") ?? scores[0];
}
