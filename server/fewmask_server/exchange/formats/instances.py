"""Label images: one TIFF an image, in which each object has its own number."""

from io import BytesIO

import numpy as np

from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.exchange.formats.masks import paint
from fewmask_server.exchange.formats.tables import Table
from fewmask_server.exchange.manifest import TURNED_COMMENT


class InstanceWriter(Writer):
    holds_boxes = holds_points = one_file_an_image = False
    pairs_by_stem = True

    def start(self) -> None:
        self._classes = Table(self.archive, ["image", "file", "object", "class", "class_id", "state"])

    def image_path(self, page: Page) -> str:
        """Cellpose looks for `a_masks.tif` beside `a.png`."""
        return page.file_name

    def add(self, page: Page) -> None:
        import tifffile  # Here, as other exports would wait a quarter of a second for it.

        numbered = list(enumerate(page.objects, 1))
        canvas = np.zeros((page.height, page.width), np.uint16 if len(numbered) < 2**16 else np.uint32)
        paint(page, canvas, [(number, item.mask) for number, item in numbered if item.mask])
        file, metadata = BytesIO(), {"comment": TURNED_COMMENT} if page.turned else {}
        tifffile.imwrite(file, canvas, compression="zlib", compressionargs={"level": 1}, metadata=metadata)
        path = f"{page.stem}{'_masks' * self.options.images}.tif"
        self.write_label(page, path, file.getvalue())
        self._classes.add(
            [page.file_name, path, number, self.names[item.class_id], item.class_id, item.state]
            for number, item in numbered
        )

    def finish(self) -> None:
        self._classes.write("classes.csv")
