"""CSV files of results, for spreadsheets and data frames."""

import csv
import io
import json
import math
from collections.abc import Iterable, Sequence

from fewmask_server.exchange.exporting.archive import Archive
from fewmask_server.exchange.formats.csv_cells import guarded

Cell = str | float | None


class Table:
    """Rows wait on disk, so `header` may grow until the end. Shorter rows get empty cells."""

    def __init__(self, archive: Archive, header: Sequence[str]) -> None:
        self.header = list(header)
        self._archive, self._rows = archive, archive.scratch()

    def add(self, rows: Iterable[Sequence[Cell]]) -> None:
        self._rows.writelines(json.dumps(list(map(_shown, row))).encode() + b"\n" for row in rows)

    def write(self, path: str) -> None:
        self._rows.seek(0)
        text = io.TextIOWrapper(self._archive.scratch(), "utf-8", newline="")
        # Text is quoted, or a spreadsheet that splits at semicolons would find a formula inside a name.
        csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
            row + [None] * (len(self.header) - len(row)) for row in map(json.loads, self._rows)
        )
        # Without the byte-order mark, Excel takes the file for the system's own encoding.
        self._archive.join(path, ["\ufeff" + ",".join(self.header) + "\r\n", text.detach()])


def _shown(cell: Cell) -> Cell:
    if isinstance(cell, float):
        return float(f"{cell:.7g}") if math.isfinite(cell) else None
    return guarded(cell) if isinstance(cell, str) else cell
