import { Alert, Anchor } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Link } from "react-router";

import type { Schemas } from "../api/client";
import { useProjectId } from "../projects/queries";

/** Above everything else on a page, since no amount of learning makes up for such labels. */
export function OddLabels({ advice }: { advice: Schemas["Advice"][] }) {
  const projectId = useProjectId();
  return advice
    .filter(({ code }) => code === "odd-labels")
    .map(({ text, image_ids: [first] = [] }) => (
      <Alert key={text} color="yellow" title="Some labels look wrong" icon={<TriangleAlert size={18} />}>
        {text}{" "}
        {first !== undefined && (
          <Anchor
            component={Link}
            to={`/projects/${projectId}/label/${first}`}
            underline="always"
            c="inherit"
            inherit
          >
            Open the first
          </Anchor>
        )}
      </Alert>
    ));
}
