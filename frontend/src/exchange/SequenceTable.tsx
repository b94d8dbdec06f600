import type { Schemas } from "../api/client";
import { DataTable } from "../components/DataTable";
import { count } from "../components/format";
import { KINDS, lengthOf } from "../gallery/sequences";

/** The sequences of an import's plan or report. */
export function SequenceTable({ report }: { report: Schemas["ImportReport"] }) {
  const { sequences = [], sequence_count = 0 } = report;
  if (sequence_count === 0) return null;
  const some = sequence_count > sequences.length ? ` (${sequences.length} of ${count(sequence_count)})` : "";
  return (
    <DataTable
      label="Sequences"
      rows={sequences}
      rowKey={(_, index) => index}
      maxHeight={220}
      columns={[
        { title: `Sequence${some}`, cell: ({ name }) => name },
        { title: "Kind", cell: ({ kind }) => KINDS[kind].label },
        { title: "Length", kind: "number", cell: lengthOf },
        sequences.some(({ notice }) => notice) && { title: "Note", cell: ({ notice }) => notice },
      ]}
    />
  );
}
