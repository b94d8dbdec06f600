import { type MouseEvent, useEffect, useState } from "react";
import { useNavigate } from "react-router";

import { usePageTitle } from "../../components/usePageTitle";
import type { Project } from "../../projects/queries";
import { BottomBar } from "./BottomBar";
import classes from "./editor.module.css";
import { FinishDialog } from "./FinishDialog";
import { FrameBar } from "./FrameBar";
import { HistoryDialog } from "./HistoryDialog";
import { KeysDialog } from "./KeysDialog";
import { SendBackDialog } from "./SendBackDialog";
import { SidePanel } from "./SidePanel";
import { Stage } from "./Stage";
import { ToolRail } from "./ToolRail";
import { TopBar } from "./TopBar";
import { useEditor, useStore } from "./useStore";

const ROOM_FOR_PANEL = 700;

/** Keeps the address on the open image, so that a reload or a shared link comes back to it. */
function useAddress(projectId: number): void {
  const editor = useEditor();
  const navigate = useNavigate();
  const { openImage, isMoving, isSeen, problem } = useStore(editor.pager);
  const { mode } = useStore(editor.bench);
  const { followsQueue } = useStore(editor.navigator);
  const search = new URLSearchParams({
    ...Object.fromEntries(editor.navigator.gallery.filters),
    ...(mode === "label" ? {} : { mode }),
    ...(followsQueue && openImage ? { queue: "on" } : {}),
  });
  const address = `/projects/${projectId}/label${openImage ? `/${openImage.image.id}` : ""}${search.size ? `?${search}` : ""}`;
  // Browsers refuse an address that changes with every frame passed.
  const isKnown = openImage ? isSeen || !editor.sequence : !(isMoving || problem);
  useEffect(() => {
    if (isKnown) void navigate(address, { replace: true });
  }, [address, isKnown, navigate]);
}

/** A control worked with the mouse does not keep the focus, so Enter and Space still go to the image. */
function releaseFocus({ target, detail, currentTarget }: MouseEvent): void {
  const control = (target as Element).closest("button, label, [role=slider]");
  if (detail === 0 || !control || !currentTarget.contains(control)) return;
  // A label hands the focus to its input only after this event.
  setTimeout(() => {
    const focused = document.activeElement as HTMLElement;
    if (
      currentTarget.contains(focused) &&
      focused.matches("button, [type=radio], [type=checkbox], [role=slider]")
    ) {
      focused.blur();
    }
  });
}

export function Workspace({ project }: { project: Project }) {
  const editor = useEditor();
  const { openImage, isSeen, isMoving } = useStore(editor.pager);
  const { dialog } = useStore(editor.bench);
  const { sequence } = editor;
  const [showsPanel, setShowsPanel] = useState(window.innerWidth >= ROOM_FOR_PANEL);
  const closeDialog = () => editor.bench.set({ dialog: null });
  usePageTitle(openImage?.image.name ?? project.name);
  useAddress(project.id);
  return (
    <div className={classes.page} onClick={releaseFocus} data-seen={(isSeen && !isMoving) || undefined}>
      <TopBar project={project} onTogglePanel={() => setShowsPanel(!showsPanel)} />
      {openImage && <ToolRail openImage={openImage} />}
      <Stage project={project} />
      {sequence && <FrameBar key={sequence.id} sequence={sequence} />}
      {openImage && <BottomBar openImage={openImage} />}
      {openImage && showsPanel && <SidePanel openImage={openImage} project={project} />}
      {dialog === "keys" && <KeysDialog onClose={closeDialog} />}
      {dialog === "history" && openImage && <HistoryDialog openImage={openImage} onClose={closeDialog} />}
      {dialog === "finish" && sequence && <FinishDialog sequence={sequence} onClose={closeDialog} />}
      {dialog === "sendBack" && <SendBackDialog onClose={closeDialog} />}
    </div>
  );
}
