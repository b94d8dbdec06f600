import { Button, Center } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { CircleAlert } from "lucide-react";
import { useEffect, useLayoutEffect, useState } from "react";
import { Link, useParams, useSearchParams } from "react-router";

import { useMe } from "../auth/session";
import { Empty } from "../components/Empty";
import { Waiting } from "../components/Loaded";
import { filterPart } from "../gallery/filters";
import { type LabelClass, type Project, useClasses, useProject, useProjectId } from "../projects/queries";
import { covers } from "../team/roles";
import { listenToKeys } from "./input/keyboard";
import { Editor } from "./session/editor";
import type { Mode } from "./workbench/workbench";
import { EditorContext, useOutbox } from "./ui/useStore";
import { Workspace } from "./ui/Workspace";

/** The project's counts are fetched again at most this often while saves go on. */
const COUNTS_MS = 1500;

function modeOf(asked: string | null, project: Project): Mode {
  return asked === "quick" || (asked === "review" && covers(project.role, "reviewer")) ? asked : "label";
}

/** The address is read once. From then on the editor leads, and the address follows. */
function Sitting({ project, classes }: { project: Project; classes: LabelClass[] }) {
  const userId = useMe().id;
  const { imageId } = useParams();
  const [search] = useSearchParams();
  const queryClient = useQueryClient();
  const outbox = useOutbox();
  const [editor] = useState(() => {
    let counting = 0;
    const refetch = (name: string) => void queryClient.invalidateQueries({ queryKey: [name, project.id] });
    return new Editor(
      {
        userId,
        projectId: project.id,
        imageId: imageId === undefined ? null : Number(imageId),
        mode: modeOf(search.get("mode"), project),
        followsQueue: imageId === undefined || search.has("queue"),
        galleryFilters: filterPart(search),
        onClassesChanged: () => refetch("classes"),
        onCountsChanged: () => {
          counting ||= window.setTimeout(() => {
            counting = 0;
            refetch("project");
          }, COUNTS_MS);
        },
      },
      outbox,
    );
  });
  useLayoutEffect(() => editor.bench.set({ classes }), [editor, classes]);
  useEffect(() => {
    const sitting = new AbortController();
    listenToKeys(editor, sitting.signal);
    editor.start(sitting.signal);
    return () => sitting.abort();
  }, [editor]);
  return (
    <EditorContext value={editor}>
      <Workspace project={project} />
    </EditorContext>
  );
}

export default function EditorPage() {
  const projectId = useProjectId();
  const project = useProject(projectId);
  const classes = useClasses(projectId);
  if (project.data && classes.data)
    return <Sitting key={projectId} project={project.data} classes={classes.data} />;
  const error = project.error ?? classes.error;
  if (!error) return <Waiting />;
  const home = (
    <Button component={Link} to="/">
      Go to your projects
    </Button>
  );
  return (
    <Center component="main" h="100dvh">
      <Empty icon={CircleAlert} title="The project could not be opened" actions={home}>
        {error.message}
      </Empty>
    </Center>
  );
}
