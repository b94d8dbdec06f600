import { NativeSelect, Text } from "@mantine/core";
import { Link } from "react-router";

import type { Project } from "../../projects/queries";
import { useModels } from "../../training/queries";
import { FIRST_MASKS, isReadyToTrain } from "../../training/readiness";
import { modelName, STOCK } from "../../training/slots";
import { IMAGE_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import { CommandButton } from "./CommandButton";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

const POLL_MS = 30_000;

export function ModelPicker({ openImage, project }: { openImage: OpenImage; project: Project }) {
  const { bench } = useEditor();
  const { model } = useStore(bench);
  const { isSearching } = useStore(openImage.prompter);
  const { objects } = useStore(openImage.document).labels;
  const models = useModels(project.id, POLL_MS).data;
  if (!models) return null;
  const { versions, live } = models;
  const liveNames = [...new Set([live.box, live.click])].map(modelName).join(", ");
  const canSuggest = live.automatic !== null || model !== null || objects.some(({ mask }) => mask === null);
  const invitesToTrain =
    versions.length === 0 &&
    project.role === "admin" &&
    isReadyToTrain(project) &&
    project.counts.masks >= FIRST_MASKS;
  return (
    <section className={classes.section} aria-label="Model">
      {invitesToTrain && (
        <Text size="sm" p="xs" bdrs="md" bg="var(--chosen)">
          {project.counts.masks} masks are confirmed: enough to{" "}
          <Link to={`/projects/${project.id}/training`} style={{ color: "inherit", fontWeight: 600 }}>
            train your own model
          </Link>
          .
        </Text>
      )}
      <NativeSelect
        label="Model"
        size="xs"
        value={model ?? ""}
        data={[
          { value: "", label: `Live (${liveNames})` },
          ...versions.map(({ name }) => name),
          { value: STOCK, label: modelName(STOCK) },
        ]}
        onChange={({ currentTarget }) => {
          bench.set({ model: currentTarget.value || null });
          // A focused list would take the tools' letter keys for its own.
          currentTarget.blur();
        }}
      />
      {canSuggest && <CommandButton command={IMAGE_COMMANDS.suggest} loading={isSearching} />}
    </section>
  );
}
