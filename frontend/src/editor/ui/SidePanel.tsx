import { Alert, Checkbox } from "@mantine/core";

import type { Project } from "../../projects/queries";
import { covers } from "../../team/roles";
import { WeightsNotice } from "../../training/WeightsNotice";
import type { Sheet } from "../sheet/sheet";
import { ClassList } from "./ClassList";
import classes from "./editor.module.css";
import { ModelPicker } from "./ModelPicker";
import { ObjectList } from "./ObjectList";
import { useStore } from "./useStore";

function Completeness({ sheet: { document, labeller } }: { sheet: Sheet }) {
  const { complete } = useStore(document).labels;
  return (
    <div className={classes.section}>
      <Checkbox
        size="xs"
        label="Every object is marked"
        checked={complete}
        onChange={() => (complete ? labeller.reopen() : labeller.finish(false))}
      />
    </div>
  );
}

export function SidePanel({ sheet, project }: { sheet: Sheet; project: Project }) {
  return (
    <aside className={classes.panel} aria-label="Classes and objects">
      <div className={classes.section}>
        {sheet.image.state === "rejected" && (
          <Alert
            color="orange"
            title="Sent back by a reviewer"
            p="sm"
            style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
          >
            {sheet.image.review_comment}
          </Alert>
        )}
        <WeightsNotice isNarrow />
      </div>
      <ClassList sheet={sheet} mayAdd={covers(project.role, "reviewer")} />
      <ObjectList sheet={sheet} />
      <Completeness sheet={sheet} />
      <ModelPicker sheet={sheet} project={project} />
    </aside>
  );
}
