"""Finds a table's header below any title rows, and what each column holds, by the names that people use."""

import csv
import re
from collections.abc import Iterable
from itertools import islice

from fewmask_server.errors import BadInput
from fewmask_server.exchange.readers.parsing import require

_NAMES = {
    "image": "image filename file imagename imagefile imagepath filepath path img photo imageid",
    "class": "class label classname labelname category categoryname type name classid",
    "object": "object objectid instance instanceid",
    "positive": "positive",
    "image_width": "imagewidth imgwidth",
    "image_height": "imageheight imgheight",
}
_CORNERS = (
    "xmin ymin xmax ymax",
    "x0 y0 x1 y1",
    "x1 y1 x2 y2",
    "left top right bottom",
    "minx miny maxx maxy",
)
_SIZED = (
    "x y width height",
    "x y w h",
    "bboxx bboxy bboxwidth bboxheight",
    "left top width height",
    "xmin ymin width height",
)
_POINTS = ("x y", "pointx pointy")
_TITLE_LINES = 30


def find_header(lines: Iterable[str]) -> tuple[int, str, list[str], dict[str, int]]:
    """The header's line number, the delimiter, the header's cells, and each column's place."""
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in ",;\t|":
            header = [
                cell.strip()
                for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            ]
            if columns := _columns(header):
                return number, delimiter, header, columns
    raise BadInput(
        "It has no header that names an image column and coordinates: use image, class, x0, y0, x1, y1 for"
        " boxes, or image, class, x, y for points. Run-length tables are not read: save their masks as PNG."
    )


def _columns(header: list[str]) -> dict[str, int] | None:
    plain = [re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell.lower()) for cell in header]

    def places(choices: tuple[str, ...], keys: str) -> dict[str, int]:
        names = next((choice.split() for choice in choices if set(choice.split()) <= set(plain)), None)
        return dict(zip(keys.split(), map(plain.index, names), strict=True)) if names else {}

    columns: dict[str, int] = {}
    for key, names in _NAMES.items():
        columns |= places(tuple(names.split()), key)
    sized = places(_SIZED, "x0 y0 box_width box_height")
    if corners := places(_CORNERS, "x0 y0 x1 y1"):
        # Beside corners, a width and a height may be the image's or the box's, so they go unread.
        geometry = corners | places(_POINTS, "x y")
    else:
        geometry = sized or places(_POINTS, "x y") or places(("bbox",), "bbox")
    if "image" not in columns or not geometry:
        return None
    columns |= geometry
    for place in columns.values():
        require(plain.count(plain[place]) == 1, f"It has two columns called {header[place]!r}: remove one.")
    return columns
