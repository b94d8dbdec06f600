/** What a deep image adds to the editor. An ordinary photo gets none of it. */
import { Contrast } from "lucide-react";

import type { Project } from "../../projects/queries";
import { valuesAt } from "../canvas/values";
import { toImage } from "../canvas/viewport";
import { VIEW_COMMANDS } from "../input/commands";
import { CommandIcon } from "./CommandButton";
import { useEditor, useStore } from "./useStore";
import classes from "./window.module.css";
import { WindowPanel } from "./WindowPanel";

const written = (value: number) => (Number.isInteger(value) ? value : Number(value.toPrecision(5)));

function Readout() {
  const { windowing, camera } = useEditor();
  const { values } = useStore(windowing);
  const { at } = useStore(windowing.pointer);
  const { view } = useStore(camera);
  const { window, own } = windowing;
  const under = values && at && valuesAt(values, toImage(view, at));
  if (!under && !own) return null;
  const shown = under?.filter((_, i) => window?.[i].shown).map(written);
  return (
    <div className={classes.readout}>
      {own && <span>Your own window</span>}
      {shown && <span data-testid="value">{`${shown.join(" · ")} ${values?.unit ?? ""}`.trim()}</span>}
    </div>
  );
}

export function WindowOverlay({ project }: { project: Project }) {
  const { isDeep, isOpen } = useStore(useEditor().windowing);
  return (
    <>
      {isDeep && <Readout />}
      {isOpen && <WindowPanel project={project} />}
    </>
  );
}

export function WindowButton() {
  const { isDeep, isOpen } = useStore(useEditor().windowing);
  return (
    isDeep && <CommandIcon command={VIEW_COMMANDS.window} icon={Contrast} isOn={isOpen} position="right" />
  );
}
