import { useWindowEvent } from "@mantine/hooks";
import { createContext, type ReactNode, use, useRef, useState } from "react";

import { notifyError } from "../components/notify";
import { type ChosenFile, fromDrop, joined } from "./chosenFiles";
import classes from "./DropZone.module.css";
import { ImportDialog } from "./ImportDialog";

const OpenImport = createContext<(files?: ChosenFile[]) => void>(() => {});

export function useOpenImport() {
  return use(OpenImport);
}

interface Props {
  projectId: number;
  allowed: boolean;
  children: ReactNode;
}

/** Opens the import dialog, on request or when files are dropped anywhere on the page. */
export function Importer({ projectId, allowed, children }: Props) {
  const [files, setFiles] = useState<ChosenFile[] | null>(null);
  const [started, setStarted] = useState(false);
  const [dragging, setDragging] = useState(false);
  const [timesCleared, setTimesCleared] = useState(0);
  const dragDepth = useRef(0);
  const add = (more: ChosenFile[] = []) => setFiles((earlier) => joined(earlier ?? [], more));
  const accepts = (event: DragEvent) => allowed && !started && !!event.dataTransfer?.types.includes("Files");

  useWindowEvent("dragenter", (event) => setDragging(++dragDepth.current > 0 && accepts(event)));
  useWindowEvent("dragleave", () => --dragDepth.current === 0 && setDragging(false));
  useWindowEvent("dragover", (event) => accepts(event) && event.preventDefault());
  useWindowEvent("drop", (event) => {
    dragDepth.current = 0;
    setDragging(false);
    if (!accepts(event)) return;
    event.preventDefault();
    fromDrop(event.dataTransfer!).then(add, notifyError);
  });

  function clear() {
    setFiles([]);
    setTimesCleared(timesCleared + 1);
  }

  function close() {
    setFiles(null);
    setStarted(false);
  }

  return (
    <OpenImport value={add}>
      {children}
      {dragging && <div className={classes.veil}>Drop to add to this project</div>}
      {files && (
        <ImportDialog
          key={timesCleared}
          projectId={projectId}
          files={files}
          onAdd={add}
          onClear={clear}
          onStarted={setStarted}
          onClose={close}
        />
      )}
    </OpenImport>
  );
}
