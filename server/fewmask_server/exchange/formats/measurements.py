"""Two tables: each object's size, shape and brightness, and each image's totals by class."""

from collections import Counter

import numpy as np

from fewmask_ml import masks
from fewmask_ml.masks import Patch
from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.exchange.formats.masks import blank_beyond
from fewmask_server.exchange.formats.tables import Cell, Table
from fewmask_server.exchange.formats.volume_tables import VolumeTables
from fewmask_server.images.pixel_size import PixelSize, read_pixel_size
from fewmask_server.images.windowing import Pixels

_SIZES = ["area", "perimeter", "length", "width", "max_width"]
_OBJECT_COLUMNS = [
    *[
        "image",
        "object",
        "class",
        "state",
        *_SIZES,
        "thin",
        "centroid_x",
        "centroid_y",
        "x0",
        "y0",
        "x1",
        "y1",
    ],
    *["sequence", "position", "track"],
    *["unit", *(f"real_{name}" for name in _SIZES), "mean_intensity"],
]
_IMAGE_COLUMNS = [
    *["image", "class", "complete", "count", "weak_count", "area", "covered_share"],
    *["unit", "real_area", "pixel_width", "pixel_height"],
]


class MeasurementWriter(Writer):
    one_file_an_image = False
    holds_ignore = holds_regions = True

    def start(self) -> None:
        self._objects = Table(self.archive, _OBJECT_COLUMNS)
        self._images = Table(self.archive, _IMAGE_COLUMNS)
        self._volumes = VolumeTables()

    def add(self, page: Page) -> None:
        values, size = page.read_raw()
        size = size or read_pixel_size(self.options.pixel_size)
        channels = range(1, np.atleast_3d(values).shape[2] + 1)
        if len(channels) > 1:
            self._objects.header[len(_OBJECT_COLUMNS) : len(_OBJECT_COLUMNS) + len(channels)] = (
                f"mean_intensity_{channel}" for channel in channels
            )
        # As in a masks export, a pixel counts for the class that is on top.
        on_top = np.zeros((page.height, page.width), np.min_scalar_type(self.ignore_value))
        if page.ignore:
            _paint(on_top, masks.decode_patch(page.ignore), self.ignore_value)
        masked = [(item, item.mask) for item in page.objects if item.mask]
        place: list[Cell] = [page.frame.stack.name, page.frame.position] if page.frame else [None, None]
        for number, (item, mask) in enumerate(masked, 1):
            patch = masks.decode_patch(mask)
            _paint(on_top, patch, item.class_id)
            named: list[Cell] = [page.file_name, number, self.names[item.class_id], item.state]
            self._objects.add([named + _measured(patch, values, size, [*place, item.track])])
        self._add_totals(page, on_top, size)

    def _add_totals(self, page: Page, on_top: Pixels, size: PixelSize | None) -> None:
        counts = Counter((item.class_id, bool(item.mask)) for item in page.objects)
        finished = on_top.copy() if page.regions else on_top
        blank_beyond(page.regions, finished, self.ignore_value)
        known = int(np.count_nonzero(finished != self.ignore_value))
        areas = {each: int(np.count_nonzero(on_top == each)) for each, has_mask in counts if has_mask}
        self._volumes.add(page, areas)
        for class_id, name in self.names.items():
            area = areas.get(class_id, 0)
            covered = int(np.count_nonzero(finished == class_id)) if area and page.regions else area
            row: list[Cell] = [page.file_name, name, int(page.complete)]
            row += [counts[class_id, True], counts[class_id, False], area, covered / known if known else None]
            if size:
                row += [size.unit, area * size.width * size.height, size.width, size.height]
            self._images.add([row])

    def finish(self) -> None:
        self._objects.write("objects.csv")
        self._images.write("images.csv")
        self._volumes.write(self.archive, self.names)


def _paint(canvas: Pixels, patch: Patch, value: int) -> None:
    canvas[patch.window.slices][patch.pixels] = value


def _measured(patch: Patch, values: Pixels, size: PixelSize | None, place: list[Cell]) -> list[Cell]:
    # Here, as other exports would wait most of a second for scikit-image.
    from fewmask_ml.measurements import centroid, mean_values, measure_shape

    shape = measure_shape(patch.pixels)
    real: list[Cell] = [None] * (1 + len(_SIZES))
    if size:
        is_square = size.width == size.height
        scaled = (
            shape.scaled(size.width) if is_square else measure_shape(patch.pixels, size.width, size.height)
        )
        real = [size.unit, *scaled[: len(_SIZES)]]
    means = mean_values(patch, values)
    return [
        int(shape.area),
        *shape[1 : len(_SIZES)],
        int(shape.is_thin),
        *centroid(patch),
        *patch.window,
        *place,
        *real,
        sum(means) / len(means),
        *(means if len(means) > 1 else []),
    ]
