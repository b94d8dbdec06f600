import { Text } from "@mantine/core";
import { useState } from "react";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { fileSize, plural } from "../components/format";
import { FormDialog } from "../components/FormDialog";
import { notify } from "../components/notify";
import { NumberField } from "../components/NumberField";
import { useProjectId } from "../projects/queries";

export function PruneDialog({ onClose }: { onClose: () => void }) {
  const params = { path: { project_id: useProjectId() } };
  const [keep, setKeep] = useState<number | null>(3);
  const prune = useAction(
    () => unwrap(api.POST("/api/projects/{project_id}/models/prune", { params, body: { keep: keep! } })),
    {
      inline: true,
      onSuccess: ({ names, freed_bytes }) => {
        notify(`Erased ${plural(names.length, "version")}, which frees ${fileSize(freed_bytes)}.`);
        onClose();
      },
    },
  );
  return (
    <FormDialog
      title="Erase old versions"
      action={prune}
      submitLabel="Erase"
      onSubmit={prune.mutate}
      onClose={onClose}
      disabled={keep === null}
      danger
    >
      <NumberField
        label="Versions to keep, of each method"
        min={0}
        max={1000}
        allowDecimal={false}
        value={keep}
        onChange={setKeep}
        data-autofocus
      />
      <Text size="sm">Versions in use are always kept. Erasing cannot be undone.</Text>
    </FormDialog>
  );
}
