import { Checkbox, NativeSelect, TextInput } from "@mantine/core";
import { type ChangeEvent, useState } from "react";

import { api, type Schemas, unwrap } from "../api/client";
import { useAction } from "../api/useAction";
import { Dialog } from "../components/Dialog";
import { Form } from "../components/Form";
import { useOpenProject } from "../projects/queries";
import { TransferOutcome } from "./TransferOutcome";

type Options = Required<Schemas["ExportOptions"]>;

export const FORMATS: Record<Options["format"], { label: string; holds: string }> = {
  masks: { label: "Mask images (PNG)", holds: "One picture an image, with a class number in each pixel." },
  coco: { label: "COCO", holds: "One JSON file. Every object keeps its exact mask." },
  yolo: { label: "YOLO polygons", holds: "Outlines of masks. Objects with only a box are left out." },
  "yolo-boxes": { label: "YOLO boxes", holds: "One box an object, and no masks." },
  voc: { label: "Pascal VOC", holds: "XML files of boxes, with mask images." },
  labelme: { label: "LabelMe", holds: "One JSON file an image." },
  cvat: { label: "CVAT", holds: "One XML file, to open in CVAT." },
  csv: { label: "Spreadsheet (CSV)", holds: "Boxes and points, and no masks." },
  instances: {
    label: "Numbered objects (TIFF)",
    holds: "One picture an image, with each object’s own number, for Cellpose, QuPath and napari.",
  },
  nifti: {
    label: "Label volumes (NIfTI)",
    holds: "One file a scan, which lies exactly on it in 3D Slicer, ITK-SNAP and nnU-Net.",
  },
  "class-stacks": {
    label: "Class stacks (TIFF)",
    holds: "One file a sequence, with a class number in each pixel, for Fiji and napari.",
  },
  "instance-stacks": {
    label: "Numbered object stacks (TIFF)",
    holds: "One file a sequence, in which an object keeps its number from frame to frame.",
  },
  measurements: {
    label: "Measurements (CSV)",
    holds: "Each object’s size and brightness, each image’s counts, and each scan’s millilitres.",
  },
};

interface Props {
  projectId: number;
  /** The gallery’s filter, when the dialog is opened from there. */
  shown?: Schemas["ImageFilter"];
  onClose: () => void;
}

function imageChoices(shown: Props["shown"]): { label: string; filter: Options["filter"] }[] {
  const isFiltered = Object.values(shown ?? {}).some((value) => value !== undefined);
  return [
    ...(shown && isFiltered ? [{ label: "Only those that the filter shows", filter: shown }] : []),
    { label: "All that have labels", filter: null },
    { label: "Only those that a reviewer accepted", filter: { state: "accepted" } },
  ];
}

export function ExportDialog({ projectId: project_id, shown, onClose }: Props) {
  const choices = imageChoices(shown);
  const [chosen, choose] = useState(0);
  const projectPixelSize = useOpenProject().pixel_size;
  const [options, setOptions] = useState<Omit<Options, "filter">>({
    format: "masks",
    suggestions: false,
    images: false,
    split: false,
    pixel_size: projectPixelSize,
  });
  const measures = options.format === "measurements";
  // A field that is out of sight has no say.
  const body = {
    ...options,
    ...(measures ? { split: false } : { pixel_size: "" }),
    filter: choices[chosen]?.filter,
  };
  const start = useAction(
    () => unwrap(api.POST("/api/projects/{project_id}/exports", { params: { path: { project_id } }, body })),
    { inline: true },
  );
  const choice = (name: "suggestions" | "images" | "split") => ({
    checked: body[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) =>
      setOptions({ ...options, [name]: event.currentTarget.checked }),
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
            onChange={(event) =>
              setOptions({ ...options, format: event.currentTarget.value as Options["format"] })
            }
            data-autofocus
          />
          <NativeSelect
            label="Images"
            data={choices.map(({ label }, index) => ({ value: String(index), label }))}
            value={chosen}
            onChange={(event) => choose(Number(event.currentTarget.value))}
          />
          {measures && (
            <TextInput
              label="Pixel size"
              description="Gives real units, where an image’s own file has no scale."
              placeholder="Such as 0.25 mm or 0.65 um"
              value={options.pixel_size}
              onChange={(event) => setOptions({ ...options, pixel_size: event.currentTarget.value })}
            />
          )}
          <Checkbox label="Include the images" {...choice("images")} />
          {!measures && <Checkbox label="Split into training and validation sets" {...choice("split")} />}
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
