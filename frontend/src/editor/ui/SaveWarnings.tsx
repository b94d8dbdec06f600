import { Alert, Anchor, Text } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { useNavigate } from "react-router";

import type { ImageName } from "../server";
import { useOutbox, useStore } from "./useStore";

interface Props {
  openImageId?: number;
  /** Says whether it has opened the image. If not, the image's address is gone to. */
  onOpen?: (image: ImageName) => boolean;
}

/** Where the person's work has met someone else's. Each stays, on any page, until it is dismissed. */
export function SaveWarnings({ openImageId, onOpen }: Props) {
  const outbox = useOutbox();
  const navigate = useNavigate();
  function open(image: ImageName): void {
    if (!onOpen?.(image)) void navigate(`/projects/${image.project_id}/label/${image.id}`);
  }
  return useStore(outbox).warnings.map((warning) => (
    <Alert
      key={warning.id}
      color="yellow"
      bg="var(--mantine-color-body)"
      variant="outline"
      p="xs"
      mb="xs"
      icon={<TriangleAlert size={18} />}
      withCloseButton
      closeButtonLabel="Dismiss"
      onClose={() => outbox.dismiss(warning)}
      data-testid="warning"
    >
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        <b>{warning.image.name}:</b> {warning.text}{" "}
        {warning.image.id !== openImageId && (
          <Anchor component="button" inherit underline="always" onClick={() => open(warning.image)}>
            Open the image
          </Anchor>
        )}
      </Text>
    </Alert>
  ));
}
