"""COCO JSON: polygons, both run-length forms, and boxes alone. Read and written as a stream."""

import json
from collections import defaultdict
from itertools import count

from fewmask_ml import masks
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.exchange.exporting.archive import append_json
from fewmask_server.exchange.formats.interface import Page, Writer, outer_box


class CocoWriter(Writer):
    holds_points = one_file_an_image = False
    holds_ignore = True

    def start(self) -> None:
        self._numbers = count(1)
        self._tracks: dict[tuple[str, str], int] = defaultdict(count(1).__next__)
        names = ["annotations", *(["train", "val"] if self.options.split else [])]
        self._lists = {name: (self.archive.scratch(), self.archive.scratch()) for name in names}

    def add(self, page: Page) -> None:
        image = {"id": page.id, "file_name": page.file_name, "width": page.width, "height": page.height}
        ignore = {"ignore_mask": page.ignore} if page.ignore else {}
        annotations = [
            {"id": next(self._numbers), "image_id": page.id, **_entry(item, page, self._track(item, page))}
            for item in page.objects
        ]
        for name in self._lists.keys() & {"annotations", page.split}:
            images, objects = self._lists[name]
            append_json(images, json.dumps({**image, **ignore}))
            for annotation in annotations:
                append_json(objects, json.dumps(annotation))

    def _track(self, item: AnnotatedObject, page: Page) -> dict[str, int]:
        sequence = page.frame.stem if page.frame else ""
        return {"track_id": self._tracks[sequence, item.track]} if item.track else {}

    def finish(self) -> None:
        categories = [{"id": entry.id, "name": entry.name, "supercategory": ""} for entry in self.classes]
        head = json.dumps(
            {"info": {"description": "Exported from Fewmask"}, "licenses": [], "categories": categories}
        )
        for name, (images, objects) in self._lists.items():
            opening = f'{head[:-1]},\n"images": [\n'
            self.archive.join(f"{name}.json", [opening, images, '],\n"annotations": [\n', objects, "]}\n"])


def _entry(item: AnnotatedObject, page: Page, track: dict[str, int]) -> dict[str, object]:
    x0, y0, x1, y1 = outer_box(item)
    entry: dict[str, object] = {
        "category_id": item.class_id,
        "bbox": [x0, y0, x1 - x0, y1 - y0],
        "area": masks.area(item.mask) if item.mask else (x1 - x0) * (y1 - y0),
        "iscrowd": int(bool(item.crowd)),
        # pycocotools fails on an empty list, and the box's own outline would pass for a mask.
        "segmentation": item.mask or masks.encode_patch(masks.union([]), page.height, page.width),
    }
    attributes = item.model_dump(include={"state", "origin", "model"}, exclude_none=True)
    # TAO looks for the track in the annotation, and CVAT among its attributes.
    return entry | track | {"attributes": attributes | track}
