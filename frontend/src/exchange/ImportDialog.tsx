import { Button, Group, Text } from "@mantine/core";
import { useDebouncedValue, useWindowEvent } from "@mantine/hooks";
import { useEffect, useState } from "react";

import { useAction } from "../api/useAction";
import { Dialog } from "../components/Dialog";
import { Disclosure } from "../components/Disclosure";
import { ErrorNotice } from "../components/ErrorNotice";
import { Form } from "../components/Form";
import { fileSize, plural } from "../components/format";
import { ProgressBar } from "../components/ProgressBar";
import { type ChosenFile, clashingPaths, totalBytes } from "./chosenFiles";
import { DropZone } from "./DropZone";
import { DEFAULT_DRAFT, ImportOptionsFields, MaskFields, toOptions } from "./ImportOptionsFields";
import { PlanView } from "./PlanView";
import { TransferOutcome } from "./TransferOutcome";
import { usePlan } from "./usePlan";

const TYPING_PAUSE_MS = 400;
const NO_FILES: ChosenFile[] = [];

interface Props {
  projectId: number;
  files: ChosenFile[];
  onAdd: (files: ChosenFile[]) => void;
  onClear: () => void;
  onStarted: (started: boolean) => void;
  onClose: () => void;
}

export function ImportDialog({ projectId, files, onAdd, onClear, onStarted, onClose }: Props) {
  const [draft, setDraft] = useState(DEFAULT_DRAFT);
  const [settled] = useDebouncedValue(draft, TYPING_PAUSE_MS);
  const [clash] = clashingPaths(files);
  const planning = usePlan(projectId, clash ? NO_FILES : files, draft === settled ? toOptions(draft) : null);
  const start = useAction(() => planning.start!(), { inline: true });

  const started = start.isPending || start.isSuccess;
  const unfinished = files.length > 0 && !start.isSuccess;
  useEffect(() => onStarted(started), [started, onStarted]);
  useWindowEvent("beforeunload", (event) => unfinished && event.preventDefault());

  const { plan, progress, error } = planning;
  return (
    <Dialog
      title="Add images and labels"
      size={plan && !start.data ? "xl" : "lg"}
      onClose={onClose}
      locked={unfinished}
    >
      {start.data ? (
        <TransferOutcome started={start.data} onClose={onClose} />
      ) : (
        <Form
          action={start}
          submitLabel="Import"
          onSubmit={start.mutate}
          onCancel={onClose}
          disabled={!planning.start}
          pinned={
            <>
              {" "}
              {progress && <ProgressBar label="Progress of the plan" {...progress} />}
              {error && (
                <>
                  <ErrorNotice error={error} />
                  <Button variant="default" onClick={planning.retry}>
                    Try again
                  </Button>
                </>
              )}
            </>
          }
        >
          {!plan && <DropZone onChoose={onAdd} />}
          {files.length > 0 && (
            <Group justify="space-between">
              <Text size="sm" role="status">
                <b>
                  {plural(files.length, "file")} chosen, {fileSize(totalBytes(files))}.
                </b>{" "}
                Nothing is added until you press Import.
              </Text>
              <Button variant="subtle" color="gray" size="compact-sm" onClick={onClear}>
                Clear
              </Button>
            </Group>
          )}
          {clash && (
            <ErrorNotice
              error={{
                message: `Two different files are named ${clash}. Clear the choice, then add the folders that hold them.`,
              }}
            />
          )}
          {plan && <PlanView plan={plan} draft={draft} onChange={setDraft} />}
          {plan?.sets.some(({ format }) => format === "masks") && (
            <MaskFields draft={draft} onChange={setDraft} />
          )}
          {plan && (
            <Disclosure label="Add more files">
              <DropZone onChoose={onAdd} />
            </Disclosure>
          )}
          <Disclosure label="Options">
            <ImportOptionsFields draft={draft} onChange={setDraft} />
          </Disclosure>
        </Form>
      )}
    </Dialog>
  );
}
