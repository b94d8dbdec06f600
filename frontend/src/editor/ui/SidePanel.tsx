import { Alert, Button, Checkbox, Group, Text } from "@mantine/core";

import { useMe } from "../../auth/session";
import { plural } from "../../components/format";
import type { Project } from "../../projects/queries";
import { covers } from "../../team/roles";
import { WeightsNotice } from "../../training/WeightsNotice";
import type { OpenImage } from "../navigation/openImage";
import { ClassList } from "./ClassList";
import classes from "./editor.module.css";
import { GapsPanel } from "./GapsPanel";
import { GuessFilterPanel } from "./GuessFilterPanel";
import { ModelPicker } from "./ModelPicker";
import { ObjectList } from "./ObjectList";
import { SelectionPanel } from "./SelectionPanel";
import { useStore } from "./useStore";

function Completeness({ openImage: { document, labeller } }: { openImage: OpenImage }) {
  const { complete, regions } = useStore(document).labels;
  return (
    <div className={classes.section}>
      <Checkbox
        size="xs"
        label="Every object is marked"
        checked={complete}
        onChange={() => (complete ? labeller.reopen() : labeller.finish(false))}
      />
      {!complete && regions.length > 0 && (
        <Group justify="space-between" gap={4}>
          <Text size="xs">{plural(regions.length, "finished region")}</Text>
          <Button
            size="compact-xs"
            variant="default"
            onClick={() => labeller.commit({ ...labeller.labels, regions: [] })}
          >
            Reopen
          </Button>
        </Group>
      )}
    </div>
  );
}

export function SidePanel({ openImage, project }: { openImage: OpenImage; project: Project }) {
  const me = useMe();
  const { assignee, assignee_id } = openImage.image;
  return (
    <aside className={classes.panel} aria-label="Classes and objects">
      <div className={classes.section}>
        {openImage.image.state === "rejected" && (
          <Alert
            color="orange"
            title={assignee && assignee_id !== me.id ? `Sent back to ${assignee}` : "Sent back by a reviewer"}
            p="sm"
            style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
          >
            {openImage.image.review_comment}
          </Alert>
        )}
        <WeightsNotice isNarrow />
      </div>
      <ClassList openImage={openImage} mayAdd={covers(project.role, "reviewer")} />
      <ObjectList openImage={openImage} />
      <SelectionPanel openImage={openImage} />
      <GuessFilterPanel openImage={openImage} />
      <GapsPanel openImage={openImage} />
      <Completeness openImage={openImage} />
      <ModelPicker openImage={openImage} />
    </aside>
  );
}
