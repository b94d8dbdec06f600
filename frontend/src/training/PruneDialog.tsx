import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { fileSize, plural } from "../components/format";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { notify } from "../components/notify";
import { NumberField } from "../components/NumberField";
import { useProjectId } from "../projects/queries";
import { eraseVersion } from "./actions";

export function PruneDialog({ onClose }: { onClose: () => void }) {
  const project_id = useProjectId();
  const [keep, setKeep] = useState<number | null>(3);
  const preview = useQuery({
    queryKey: ["prunable", project_id, keep],
    queryFn: () =>
      unwrap(
        api.POST("/api/projects/{project_id}/models/prune", {
          params: { path: { project_id } },
          body: { keep: keep!, dry_run: true },
        }),
      ),
    enabled: keep !== null,
  });
  // By name, so that a version that arrives meanwhile cannot push out one that was not listed.
  const erase = useAction(
    async (names: string[]) => {
      for (const name of names) await eraseVersion(project_id, name);
    },
    {
      inline: true,
      onSuccess: (_, names) => {
        notify(`Erased ${plural(names.length, "version")}.`);
        onClose();
      },
    },
  );
  return (
    <FormDialog
      title="Erase old versions"
      action={erase}
      submitLabel="Erase"
      onSubmit={() => erase.mutate(preview.data!.names)}
      onClose={onClose}
      disabled={!preview.data?.names.length}
      danger
    >
      <NumberField
        label="Versions to keep, of each method"
        description="Versions in use are always kept."
        min={0}
        max={1000}
        allowDecimal={false}
        value={keep}
        onChange={setKeep}
        data-autofocus
      />
      {keep !== null && (
        <Loaded query={preview}>
          {({ names, freed_bytes }) => (
            <Text size="sm" role="status">
              {names.length === 0
                ? "That keeps every version."
                : `This erases ${names.join(", ")}, and frees ${fileSize(freed_bytes)}. It cannot be undone, and you can no longer roll back to what is erased.`}
            </Text>
          )}
        </Loaded>
      )}
    </FormDialog>
  );
}
