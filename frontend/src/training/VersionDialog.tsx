import { Code, Stack, Text } from "@mantine/core";

import { DataTable } from "../components/DataTable";
import { Dialog } from "../components/Dialog";
import { Disclosure } from "../components/Disclosure";
import { Figures } from "../components/Figures";
import { fileSize, score } from "../components/format";
import { SLOTS, type Version } from "./slots";

export function VersionDialog({ version, onClose }: { version: Version; onClose: () => void }) {
  const { settings, training } = version;
  return (
    <Dialog title={version.name} size="xl" onClose={onClose}>
      <Stack>
        <Figures
          figures={[
            ["Confirmed masks", version.masks],
            ["Boxes and clicks", version.weak_labels],
            ["Classes", version.class_ids.length],
            ["Size", fileSize(version.size_bytes)],
          ]}
        />
        {version.scores.length > 0 && (
          <DataTable
            label="Scores"
            rows={version.scores}
            rowKey={(_, index) => index}
            columns={[
              { title: "Use", cell: ({ slot }) => SLOTS[slot].short },
              {
                title: "Scored on",
                cell: ({ basis, images }) => `${images} ${basis === "held-out" ? "unseen" : "of its own"}`,
              },
              { title: "Score", kind: "number", cell: ({ iou }) => score(iou) },
              { title: "Stock SAM", kind: "number", cell: ({ stock_iou }) => score(stock_iou) },
              { title: "Decision", cell: ({ reason }) => reason },
            ]}
          />
        )}
        {version.uploaded && (
          <Text size="sm" c="dimmed">
            It was trained in another project, and has no score on this one's images.
          </Text>
        )}
        {version.unchecked && !version.uploaded && (
          <Text size="sm" c="dimmed">
            A score on a model's own training images shows that it learned, not how well it does on new ones.
          </Text>
        )}
        {version.window && (
          <Text size="sm" c="dimmed">
            It sees deep images through the window that it learnt with:{" "}
            {version.window.channels
              .map(({ low, high, shown }) => (shown ? `${low} to ${high}` : "hidden"))
              .join("; ")}
            .
          </Text>
        )}
        <Disclosure label="Settings">
          <Code block tabIndex={0}>
            {JSON.stringify({ settings, training }, null, 2)}
          </Code>
        </Disclosure>
      </Stack>
    </Dialog>
  );
}
