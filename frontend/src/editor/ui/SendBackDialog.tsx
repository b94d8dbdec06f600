import { Textarea } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { FormDialog } from "../../components/FormDialog";
import { useEditor } from "./useStore";

export function SendBackDialog({ onClose }: { onClose: () => void }) {
  const editor = useEditor();
  const [comment, setComment] = useState("");
  const send = useMutation({
    mutationFn: () => editor.verdicts.review("send_back", comment),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Send back"
      submitLabel="Send back"
      action={send}
      onSubmit={() => send.mutate()}
      onClose={onClose}
    >
      <Textarea
        label="What should be changed?"
        description="The image is not trained on until it is finished again."
        rows={3}
        required
        data-autofocus
        value={comment}
        onChange={(event) => setComment(event.currentTarget.value)}
      />
    </FormDialog>
  );
}
