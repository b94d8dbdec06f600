import { Box, Film, type LucideIcon, Layers } from "lucide-react";

import type { Schemas } from "../api/client";
import { plural } from "../components/format";

type Kind = Schemas["SequenceSummary"]["kind"];

export const KINDS: Record<Kind, { label: string; icon: LucideIcon; part: string }> = {
  video: { label: "Video", icon: Film, part: "frame" },
  folder: { label: "Folder of frames", icon: Film, part: "frame" },
  stack: { label: "Stack", icon: Layers, part: "frame" },
  volume: { label: "Volume", icon: Box, part: "slice" },
};

export function lengthOf({ kind, frames }: { kind: Kind; frames: number }): string {
  return plural(frames, KINDS[kind].part);
}

/** Such as "3 images and 1 sequence". */
export function cardsInWords(images: number, sequences: number): string {
  return [
    (images > 0 || sequences === 0) && plural(images, "image"),
    sequences > 0 && plural(sequences, "sequence"),
  ]
    .filter(Boolean)
    .join(" and ");
}
