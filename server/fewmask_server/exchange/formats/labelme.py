"""LabelMe: a JSON file an image. Masks are written as its `mask` shapes, which hold any pixels."""

import base64
import json
import posixpath
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from PIL import Image

from fewmask_ml import masks
from fewmask_ml.masks import Rle
from fewmask_server.exchange.formats.interface import Page, Writer

IGNORE = "__ignore__"


class LabelMeWriter(Writer):
    holds_ignore = pairs_by_stem = True

    def image_path(self, page: Page) -> str:
        """LabelMe looks for a label file beside its image."""
        return page.file_name

    def add(self, page: Page) -> None:
        content: dict[str, object] = {
            "version": "5.5.0",
            "flags": {},
            "shapes": list(self._shapes(page)),
            "imagePath": posixpath.basename(page.file_name),
            "imageData": None,
            "imageHeight": page.height,
            "imageWidth": page.width,
        }
        self.write_label(page, f"{page.stem}.json", json.dumps(content, indent=1).encode())

    def _shapes(self, page: Page) -> Iterator[dict[str, object]]:
        if page.ignore:
            yield _shape(IGNORE, None, "mask", **_mask_fields(page.ignore))
        for number, item in enumerate(page.objects, 1):
            name = self.names[item.class_id]
            if item.mask:
                yield _shape(name, number, "mask", **_mask_fields(item.mask), description=item.state)
                continue
            if item.box:
                yield _shape(name, number, "rectangle", points=[item.box[:2], item.box[2:]])
            for x, y, positive in item.points:
                yield _shape(
                    name, number, "point", points=[[x, y]], flags={} if positive else {"negative": True}
                )

    def finish(self) -> None:
        # LabelMe's converters to VOC and COCO insist on the first two.
        names = dict.fromkeys([IGNORE, "_background_", *self.names.values()])
        self.archive.write("labels.txt", "".join(f"{name}\n" for name in names).encode())


def _shape(label: str, group: int | None, kind: str, **fields: object) -> dict[str, object]:
    return {"label": label, "group_id": group, "shape_type": kind, "flags": {}, "mask": None, **fields}


def _mask_fields(rle: Rle) -> dict[str, object]:
    """The corners are the first and the last pixel."""
    patch, png = masks.decode_patch(rle), BytesIO()
    Image.fromarray(patch.pixels.view(np.uint8)).save(png, "PNG", compress_level=1)
    corners = [[patch.x, patch.y], [patch.window.x1 - 1, patch.window.y1 - 1]]
    return {"points": corners, "mask": base64.b64encode(png.getvalue()).decode()}
