import { plural } from "../../components/format";
import type { SaveEvents } from "../saving/autosave";
import type { Editor } from "./editor";

/** What the person is told about the saves of one image, which may no longer be on the screen. */
export function saveNotices({ bench, options, pager }: Editor, imageId: number): SaveEvents {
  return {
    clashed: (objects) => {
      const where = imageId === pager.destination ? "here" : `in image ${imageId}`;
      bench.tell(
        `Someone else changed ${plural(objects, "object")} that you also changed ${where}. Your edits were kept, and their version is in the history.`,
      );
    },
    saved: ({ orphaned }) => {
      options.onCountsChanged();
      if (orphaned.length === 0) return;
      options.onClassesChanged();
      bench.tell(
        "A class was deleted meanwhile. Its objects are saved: give them another class, or restore it from the trash.",
      );
    },
  };
}
