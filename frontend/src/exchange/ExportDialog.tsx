import { Checkbox, NativeSelect } from "@mantine/core";
import { type ChangeEvent, useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Dialog } from "../components/Dialog";
import { Form } from "../components/Form";
import { TransferOutcome } from "./TransferOutcome";

type Options = Required<Schemas["ExportOptions"]>;

export const FORMATS: Record<Options["format"], { label: string; holds: string }> = {
  masks: { label: "Mask images (PNG)", holds: "One picture an image, with a class number in each pixel." },
  coco: { label: "COCO", holds: "One JSON file. Every object keeps its exact mask." },
  yolo: { label: "YOLO polygons", holds: "Outlines. The report says where a shape had to change." },
  "yolo-boxes": { label: "YOLO boxes", holds: "One box an object, and no masks." },
  voc: { label: "Pascal VOC", holds: "XML files of boxes, with mask images." },
  labelme: { label: "LabelMe", holds: "One JSON file an image." },
  cvat: { label: "CVAT", holds: "One XML file, to open in CVAT." },
  csv: { label: "Spreadsheet (CSV)", holds: "Boxes and points, and no masks." },
};

export function ExportDialog({ projectId: project_id, onClose }: { projectId: number; onClose: () => void }) {
  const [body, setBody] = useState<Options>({
    format: "masks",
    suggestions: false,
    images: false,
    split: false,
  });
  const start = useAction(
    () => unwrap(api.POST("/api/projects/{project_id}/exports", { params: { path: { project_id } }, body })),
    { inline: true },
  );
  const choice = (name: "suggestions" | "images" | "split") => ({
    checked: body[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) =>
      setBody({ ...body, [name]: event.currentTarget.checked }),
  });
  return (
    <Dialog title="Export labels" onClose={onClose}>
      {start.data ? (
        <TransferOutcome started={start.data} onClose={onClose} />
      ) : (
        <Form action={start} submitLabel="Export" onSubmit={start.mutate} onCancel={onClose}>
          <NativeSelect
            label="Format"
            description={FORMATS[body.format].holds}
            inputWrapperOrder={["label", "input", "description"]}
            data={Object.entries(FORMATS).map(([value, { label }]) => ({ value, label }))}
            value={body.format}
            onChange={(event) => setBody({ ...body, format: event.currentTarget.value as Options["format"] })}
            data-autofocus
          />
          <Checkbox label="Include the images" {...choice("images")} />
          <Checkbox label="Split into training and validation sets" {...choice("split")} />
          <Checkbox
            label="Include suggested masks"
            description="Nobody has checked these. The manifest says which they are."
            {...choice("suggestions")}
          />
        </Form>
      )}
    </Dialog>
  );
}
