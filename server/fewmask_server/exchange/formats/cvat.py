"""CVAT's XML 1.1: one file of images, and one of tracks for each sequence that has some."""

from collections.abc import Iterator
from itertools import count
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from fewmask_ml import masks
from fewmask_ml.masks import Rle
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.exchange.formats.cvat_tracks import TrackedShape, tracks_text
from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.exchange.formats.outlines import edge_outline
from fewmask_server.exchange.formats.xml_text import DECLARATION, add_children, number_text, to_text
from fewmask_server.exchange.spool import Spool
from fewmask_server.exchange.stacks import Stack

_USUAL_NAME = "annotations.xml"


class _Frame(NamedTuple):
    """Waits until its whole sequence shows whether that has tracks."""

    image: dict[str, str]
    number: int
    following: int | None
    objects: list[AnnotatedObject]


class CvatWriter(Writer):
    one_file_an_image = False

    def start(self) -> None:
        self._images, self._numbers = self.archive.scratch(), count()
        self._frames = self.archive.keep_open(Spool(_Frame))
        self._tracked: dict[str, Stack] = {}

    def add(self, page: Page) -> None:
        image = {"name": page.file_name, "width": str(page.width), "height": str(page.height)}
        image |= {"subset": page.split} if self.options.split else {}
        if any(not positive for item in page.objects if not item.mask for _, _, positive in item.points):
            page.changes.add("Negative points were left out.")
        if (place := page.frame) is None:
            self._add_image(image, page.objects)
            return
        self._frames.add(place.stem, _Frame(image, place.number, place.following, page.objects))
        if any(item.track for item in page.objects):
            self._tracked[place.stem] = place.stack

    def finish(self) -> None:
        for stem in self._frames.list_keys():
            for frame in () if stem in self._tracked else self._frames.get(stem):
                self._add_image(frame.image, frame.objects)
        images = next(self._numbers)
        if images or not self._tracked:
            self._write(_USUAL_NAME, self._meta(images, "annotation"), [self._images])
        for stem, stack in self._tracked.items():
            meta = add_children(self._meta(stack.shape[2], "interpolation"), source=stack.name)
            add_children(SubElement(meta[0], "original_size"), width=stack.shape[0], height=stack.shape[1])
            shapes = (shape for frame in self._frames.get(stem) for shape in self._tracked_shapes(frame))
            is_alone = not images and len(self._tracked) == 1
            self._write(_USUAL_NAME if is_alone else f"tracks/{stem}.xml", meta, list(tracks_text(shapes)))

    def _add_image(self, attributes: dict[str, str], objects: list[AnnotatedObject]) -> None:
        image = Element("image", {"id": str(next(self._numbers))} | attributes)
        for number, item in enumerate(objects, 1):
            shapes = list(self._shapes(item, number))
            for tag, fields in shapes:
                SubElement(image, tag, fields | ({"group_id": str(number)} if len(shapes) > 1 else {}))
        self._images.write(to_text(image).encode())

    def _tracked_shapes(self, frame: _Frame) -> Iterator[TrackedShape]:
        """A track has one shape a frame, so a second piece of it there stands alone."""
        met = {None, ""}
        for number, item in enumerate(frame.objects, 1):
            track = None if item.track in met else item.track
            met.add(item.track)
            for tag, fields in self._shapes(item, number, is_tracked=bool(track)):
                yield TrackedShape(
                    track or (frame.number, number), frame.number, frame.following, tag, fields
                )

    def _shapes(
        self, item: AnnotatedObject, number: int, *, is_tracked: bool = False
    ) -> Iterator[tuple[str, dict[str, str]]]:
        source = "auto" if item.state == "suggested" else "manual"
        shared = {
            "label": self.names[item.class_id],
            "source": source,
            "occluded": "0",
            "z_order": str(number),
        }
        if item.mask and is_tracked:  # Of a track of masks, CVAT would keep only the first.
            yield "polygon", shared | _points_field(edge_outline(masks.decode_patch(item.mask)).tolist())
        elif item.mask:
            yield "mask", shared | _mask_fields(item.mask)
        else:
            if item.box:
                edges = zip(("xtl", "ytl", "xbr", "ybr"), map(number_text, item.box), strict=True)
                yield "box", shared | dict(edges)
            if points := [[x, y] for x, y, positive in item.points if positive]:
                yield "points", shared | _points_field(points)

    def _meta(self, size: int, mode: str) -> Element:
        meta = Element("meta")
        labels = SubElement(add_children(SubElement(meta, "task"), size=size, mode=mode), "labels")
        for entry in self.classes:
            add_children(
                SubElement(labels, "label"), name=entry.name, color=entry.color, type="any", attributes=""
            )
        return meta

    def _write(self, path: str, meta: Element, body: list[str] | list[IO[bytes]]) -> None:
        head = f"{DECLARATION}<annotations>\n<version>1.1</version>\n{to_text(meta)}"
        self.archive.join(path, [head, *body, "</annotations>\n"])


def _points_field(points: list[list[float]]) -> dict[str, str]:
    return {"points": ";".join(f"{number_text(x)},{number_text(y)}" for x, y in points)}


def _mask_fields(rle: Rle) -> dict[str, str]:
    patch = masks.decode_patch(rle)
    flat = patch.pixels.ravel()
    edges = np.flatnonzero(np.diff(flat, prepend=False))
    runs = np.diff(edges, prepend=0, append=flat.size).tolist()
    place = {"left": patch.x, "top": patch.y, "width": patch.window.width, "height": patch.window.height}
    return {"rle": ", ".join(map(str, runs))} | {name: str(value) for name, value in place.items()}
