import { NativeSelect, Text } from "@mantine/core";
import { useEffect } from "react";

import { useLearning, useModels } from "../../training/queries";
import { modelName, STOCK } from "../../training/slots";
import { IMAGE_COMMANDS } from "../input/commands";
import type { OpenImage } from "../navigation/openImage";
import { CommandButton } from "./CommandButton";
import classes from "./editor.module.css";
import { useEditor, useStore } from "./useStore";

const POLL_MS = 30_000;

export function ModelPicker({ openImage }: { openImage: OpenImage }) {
  const { bench, options } = useEditor();
  const { model } = useStore(bench);
  const { isSearching } = useStore(openImage.prompter);
  const { objects } = useStore(openImage.document).labels;
  const models = useModels(options.projectId, POLL_MS).data;
  const learning = useLearning(options.projectId).data;
  // Any other learnt version would be gone within seconds of being picked.
  const names = models?.versions.filter(({ learnt, pinned }) => pinned || !learnt).map(({ name }) => name);
  const isErased = model !== null && model !== STOCK && names?.includes(model) === false;
  useEffect(() => {
    if (!isErased) return;
    bench.set({ model: null });
    bench.tell(`${model} was erased, so the live models answer now.`);
  }, [bench, isErased, model]);

  if (!models || !names) return null;
  const { live } = models;
  const liveNames = [live.box, live.click].map((name) =>
    name === STOCK || names.includes(name) ? modelName(name) : "learnt",
  );
  const canSuggest =
    live.automatic !== null ||
    learning?.offering ||
    model !== null ||
    objects.some(({ mask }) => mask === null);
  return (
    <section className={classes.section} aria-label="Model">
      <NativeSelect
        label="Model"
        size="xs"
        value={model ?? ""}
        data={[
          { value: "", label: `Live (${[...new Set(liveNames)].join(", ")})` },
          ...names,
          { value: STOCK, label: modelName(STOCK) },
        ]}
        onChange={({ currentTarget }) => {
          bench.set({ model: currentTarget.value || null });
          // A focused list would take the tools' letter keys for its own.
          currentTarget.blur();
        }}
      />
      <Text size="xs" c="dimmed" mih="1lh" truncate title={learning?.message}>
        {learning?.message}
      </Text>
      {canSuggest && <CommandButton command={IMAGE_COMMANDS.suggest} loading={isSearching} />}
    </section>
  );
}
