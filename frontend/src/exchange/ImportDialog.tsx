import { Button, Group, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useRef, useState } from "react";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Dialog } from "../components/Dialog";
import { Disclosure } from "../components/Disclosure";
import { ErrorNotice } from "../components/ErrorNotice";
import { Form } from "../components/Form";
import { fileSize, plural } from "../components/format";
import { ProgressBar } from "../components/ProgressBar";
import { type ChosenFile, clashingPaths, totalBytes } from "./chosenFiles";
import { DropZone } from "./DropZone";
import { DEFAULT_DRAFT, ImportOptionsFields, maskValueProblem, toOptions } from "./ImportOptionsFields";
import { TransferOutcome } from "./TransferOutcome";
import { upload } from "./upload";

interface Props {
  projectId: number;
  files: ChosenFile[];
  onAdd: (files: ChosenFile[]) => void;
  onClear: () => void;
  onStarted: (started: boolean) => void;
  onClose: () => void;
}

export function ImportDialog({ projectId: project_id, files, onAdd, onClear, onStarted, onClose }: Props) {
  const [draft, setDraft] = useState(DEFAULT_DRAFT);
  const [sent, setSent] = useState(0);
  const sending = useRef<AbortController>(null);

  const start = useAction(
    async () => {
      sending.current = new AbortController();
      setSent(0);
      const { id } = await unwrap(
        api.POST("/api/projects/{project_id}/imports", { params: { path: { project_id } } }),
      );
      await upload(`/api/projects/${project_id}/imports/${id}/files`, files, setSent, sending.current.signal);
      const params = { path: { project_id, import_id: id } };
      return unwrap(
        api.POST("/api/projects/{project_id}/imports/{import_id}/start", { params, body: toOptions(draft) }),
      );
    },
    { inline: true },
  );
  const started = start.isPending || start.isSuccess;
  useEffect(() => onStarted(started), [started, onStarted]);
  useEffect(() => () => sending.current?.abort(), []);
  useWindowEvent("beforeunload", (event) => start.isPending && event.preventDefault());

  function cancel() {
    sending.current?.abort();
    start.reset();
  }

  const [clash] = started ? [] : clashingPaths(files);
  const invalid = clash || maskValueProblem(draft.background) || maskValueProblem(draft.ignore);
  return (
    <Dialog title="Add images and labels" size="lg" onClose={onClose} locked={start.isPending}>
      {start.data ? (
        <TransferOutcome started={start.data} onClose={onClose} />
      ) : start.isPending ? (
        <Stack>
          <ProgressBar
            label="Upload progress"
            fraction={sent}
            message={`Sending ${plural(files.length, "file")}`}
            onCancel={cancel}
          />
          <Text size="xs" c="dimmed">
            Keep this page open until the files are sent.
          </Text>
        </Stack>
      ) : (
        <Form
          action={start}
          submitLabel="Import"
          onSubmit={start.mutate}
          onCancel={onClose}
          disabled={files.length === 0 || !!invalid}
        >
          <DropZone onChoose={onAdd} />
          {files.length > 0 && (
            <Group justify="space-between">
              <Text size="sm" fw={600} role="status">
                {plural(files.length, "file")} chosen, {fileSize(totalBytes(files))}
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
          <Disclosure label="Options">
            <ImportOptionsFields draft={draft} onChange={setDraft} />
          </Disclosure>
        </Form>
      )}
    </Dialog>
  );
}
