import { Button, CloseButton, Group, Paper, Stack, Text } from "@mantine/core";
import { CircleAlert, CircleCheck, ImagePlus } from "lucide-react";
import { Link } from "react-router";

import { Empty } from "../../components/Empty";
import { plural } from "../../components/format";
import { finishedCount } from "../../gallery/states";
import type { Project } from "../../projects/queries";
import { covers } from "../../team/roles";
import type { ImageName } from "../server";
import { Canvas } from "./Canvas";
import classes from "./editor.module.css";
import { Minimap } from "./Minimap";
import { NewClassForm } from "./NewClassForm";
import { SaveWarnings } from "./SaveWarnings";
import { useEditor, useStore } from "./useStore";
import { WindowOverlay } from "./WindowControls";

function NoImage({ project }: { project: Project }) {
  const editor = useEditor();
  const { problem } = editor.pager.state;
  const left = project.counts.images - finishedCount(project);
  const isReview = editor.bench.state.mode === "review";
  const actions = (label: string, onClick: () => Promise<void>) => (
    <>
      <Button variant="default" onClick={() => void onClick()}>
        {label}
      </Button>
      <Button component={Link} to={`/projects/${project.id}`}>
        Go to the project
      </Button>
    </>
  );
  if (problem) {
    return (
      <Empty
        icon={CircleAlert}
        title="The image could not be opened"
        actions={actions("Try again", () => editor.pager.open())}
      >
        {problem.message}
      </Empty>
    );
  }
  const again = actions("Look again", () => editor.pager.startOver());
  if (project.counts.images === 0) {
    return (
      <Empty icon={ImagePlus} title="This project has no images yet" actions={again}>
        They are added on the project's page.
      </Empty>
    );
  }
  if (editor.bench.state.mode === "quick" && left === 0 && project.counts.weak > 0) {
    return (
      <Empty
        icon={CircleCheck}
        title="The quick pass is done"
        actions={actions("Make the masks", async () => editor.setMode("label"))}
      >
        A model can now turn the boxes and clicks into masks, for you to confirm.
      </Empty>
    );
  }
  return (
    <Empty
      icon={CircleCheck}
      title={isReview ? "Nothing more to review" : "Nothing more to label"}
      actions={again}
    >
      {isReview && "Images come here as they are finished."}
      {!isReview &&
        (left === 0
          ? "Every image is finished."
          : `Skipped, or with other people: ${plural(left, "image")}.`)}
    </Empty>
  );
}

function FirstClass({ project }: { project: Project }) {
  return (
    <Paper withBorder shadow="lg" p="lg" w={340}>
      <Stack gap="xs">
        <Text fw={600}>What are you labelling?</Text>
        {covers(project.role, "reviewer") ? (
          <>
            <Text size="sm" c="dimmed">
              Name the first class of object. More can be added at any time.
            </Text>
            <NewClassForm projectId={project.id} />
          </>
        ) : (
          <Text size="sm">This project has no classes yet. Ask its admin or a reviewer to add one.</Text>
        )}
      </Stack>
    </Paper>
  );
}

export function Stage({ project }: { project: Project }) {
  const editor = useEditor();
  const { openImage, isMoving } = useStore(editor.pager);
  const { notice, classes: labelClasses } = useStore(editor.bench);
  function open({ id, project_id }: ImageName): boolean {
    if (project_id === project.id) void editor.pager.goTo(id);
    return project_id === project.id;
  }
  return (
    <main className={classes.stage}>
      <Canvas />
      {openImage && <Minimap openImage={openImage} />}
      {openImage ? (
        labelClasses.length === 0 && (
          <div className={classes.cover}>
            <FirstClass project={project} />
          </div>
        )
      ) : (
        <div className={classes.cover}>{!isMoving && <NoImage project={project} />}</div>
      )}
      <WindowOverlay project={project} />
      <div className={classes.notices} aria-live="polite">
        <SaveWarnings openImageId={openImage?.image.id} onOpen={open} />
        {notice && (
          <Paper withBorder shadow="md" py={6} pl="sm" pr={6} data-testid="notice">
            <Group gap="xs" wrap="nowrap">
              <Text size="sm">{notice}</Text>
              <CloseButton size="sm" aria-label="Dismiss" onClick={() => editor.bench.tell(null)} />
            </Group>
          </Paper>
        )}
      </div>
    </main>
  );
}
