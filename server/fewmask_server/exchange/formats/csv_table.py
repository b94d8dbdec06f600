"""CSV of boxes or points, in pixels, as spreadsheets save it."""

import csv
import io

from fewmask_server.exchange.formats.csv_cells import guarded
from fewmask_server.exchange.formats.interface import Page, Writer, outer_box
from fewmask_server.exchange.formats.xml_text import number_text

HEADER = [
    "image",
    "class",
    "object",
    "x0",
    "y0",
    "x1",
    "y1",
    "x",
    "y",
    "positive",
    "image_width",
    "image_height",
]


class CsvWriter(Writer):
    one_file_an_image = False

    def start(self) -> None:
        self._rows = self.archive.scratch()

    def add(self, page: Page) -> None:
        rows: list[dict[str, object]] = []
        for number, item in enumerate(page.objects, 1):
            named = {"class": guarded(self.names[item.class_id]), "object": number}
            if item.mask or item.box:
                rows.append(
                    named
                    | dict(zip(("x0", "y0", "x1", "y1"), map(number_text, outer_box(item)), strict=True))
                )
            if item.mask:
                page.changes.add("Masks became their boxes.")
                continue
            rows += [
                named | {"x": number_text(x), "y": number_text(y), "positive": sign}
                for x, y, sign in item.points
            ]
        image = {"image": guarded(page.file_name), "image_width": page.width, "image_height": page.height}
        text = io.StringIO()
        # Quoted, or a spreadsheet that splits at semicolons would find a formula inside a name.
        csv.DictWriter(text, HEADER, quoting=csv.QUOTE_ALL).writerows(image | row for row in rows or [{}])
        self._rows.write(text.getvalue().encode())

    def finish(self) -> None:
        # Without the byte-order mark, Excel takes the file for the system's own encoding.
        self.archive.join("annotations.csv", ["\ufeff" + ",".join(HEADER) + "\r\n", self._rows])
