import { Button, FileButton, Group, Stack, Text, ThemeIcon } from "@mantine/core";
import { FileUp, FolderOpen, Upload } from "lucide-react";

import { type ChosenFile, fromPicker } from "./chosenFiles";
import classes from "./DropZone.module.css";

const FOLDER_PICKER = { webkitdirectory: "", "aria-label": "Folder to import" };

/** Dropping works anywhere on a project's pages (see `Importer`); this says so, and offers the pickers. */
export function DropZone({ onChoose }: { onChoose: (files: ChosenFile[]) => void }) {
  const choose = (files: File[]) => files.length > 0 && onChoose(fromPicker(files));
  return (
    <Stack className={classes.zone} align="center" gap={6}>
      <ThemeIcon variant="light" size={44} radius="xl">
        <Upload size={20} />
      </ThemeIcon>
      <Text fw={600}>Drop images, folders or zip files here</Text>
      <Text size="sm" c="dimmed" maw="30rem">
        Photos, TIFF, DICOM, NIfTI, NRRD and video. If you have labels (mask images or volumes, COCO, YOLO,
        VOC, LabelMe, CVAT, Label Studio or CSV), drop them in too.
      </Text>
      <Group gap="xs" mt={6} justify="center">
        <FileButton multiple onChange={choose} inputProps={{ "aria-label": "Files to import" }}>
          {(props) => (
            <Button {...props} variant="default" leftSection={<FileUp size={16} />}>
              Choose files
            </Button>
          )}
        </FileButton>
        <FileButton multiple onChange={choose} inputProps={FOLDER_PICKER}>
          {(props) => (
            <Button {...props} variant="default" leftSection={<FolderOpen size={16} />}>
              Choose a folder
            </Button>
          )}
        </FileButton>
      </Group>
    </Stack>
  );
}
