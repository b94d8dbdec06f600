"""One file for each sequence: label volumes, and TIFF stacks of classes or of tracks."""

from collections import defaultdict
from collections.abc import Callable
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import ClassVar

import numpy as np

from fewmask_ml import masks
from fewmask_server.exchange.formats.interface import Page, Writer
from fewmask_server.exchange.formats.masks import paint
from fewmask_server.exchange.formats.stack_files import Planes, write_nifti, write_tiff
from fewmask_server.exchange.formats.tables import Table
from fewmask_server.exchange.stacks import Stack
from fewmask_server.images.names import NIFTI_SUFFIX
from fewmask_server.images.windowing import Pixels


class StackWriter(Writer):
    """Pages need their `frame`, and may come in any order."""

    holds_boxes = holds_points = one_file_an_image = False
    holds_ignore = one_file_a_sequence = True
    suffix: ClassVar[str] = ".tif"
    write_file: ClassVar[Callable[..., None]] = staticmethod(write_tiff)
    needs = "a sequence whose frames have one size"

    def start(self) -> None:
        self._scratch, self._finished = self.archive.scratch(), 0
        self._labels: dict[str, Planes] = {}

    def takes(self, stack: Stack | None) -> bool:
        return stack is not None and min(stack.shape) > 0

    def image_path(self, page: Page) -> str:
        assert page.frame is not None
        return self._path("images", page.frame.stem)

    def add(self, page: Page) -> None:
        assert page.frame is not None
        stack, stem, position = page.frame.stack, page.frame.stem, page.frame.position
        page.label_files.append(path := self._path("labels", stem))
        self._labels.setdefault(stem, Planes(stack, self._scratch)).add(position, self.painted(page, path))
        self._finished += page.complete and not page.unmasked

    def painted(self, page: Page, path: str) -> Pixels:
        canvas = np.zeros((page.height, page.width), np.min_scalar_type(self.ignore_value))
        if page.ignore:
            patch = masks.decode_patch(page.ignore)
            canvas[patch.window.slices][patch.pixels] = self.ignore_value
        layers = [(item.class_id, item.mask) for item in page.objects if item.mask]
        paint(page, canvas, layers, self.ignore_value)
        return canvas

    def finish(self) -> None:
        for stem, labels in self._labels.items():
            self._write(self._path("labels", stem), labels, as_labels=True)
            if self.options.images:
                with TemporaryFile() as scratch:
                    values = Planes(labels.stack, scratch)
                    for position, plane in labels.stack.read_values():
                        values.add(position, plane.astype(np.float32) if plane.dtype == float else plane)
                    self._write(self._path("images", stem), values, as_labels=False)
        frames = sum(labels.stack.grid.shape[2] for labels in self._labels.values())
        if frames > self._finished:
            self.notes.append(
                f"{frames - self._finished:,} of the files' {frames:,} frames are unfinished, deleted or not"
                " chosen, so their 0 may not be background. The manifest lists the others."
            )

    def _path(self, folder: str, stem: str) -> str:
        return f"{folder}/" * self.options.images + stem + self.suffix

    def _write(self, path: str, planes: Planes, *, as_labels: bool) -> None:
        with NamedTemporaryFile() as file:  # tifffile asks for its name.
            type(self).write_file(file, planes, as_labels=as_labels)
            self.archive.join(path, [file])


class NiftiWriter(StackWriter):
    suffix, write_file = NIFTI_SUFFIX, staticmethod(write_nifti)
    needs = "a volume (NIfTI, NRRD, or a DICOM series on a regular grid)"

    def takes(self, stack: Stack | None) -> bool:
        return stack is not None and stack.is_volume


class TrackStackWriter(StackWriter):
    """In each file, tracks are numbered from 1 as they are met. An object with none is a track of its own."""

    holds_ignore = False

    def start(self) -> None:
        super().start()
        self._numbers: dict[str, dict[object, int]] = defaultdict(dict)
        self._classes = Table(self.archive, ["sequence", "file", "object", "track", "class", "class_id"])

    def painted(self, page: Page, path: str) -> Pixels:
        assert page.frame is not None
        numbers = self._numbers[path]
        for item in page.objects:
            # A number has one class, also where a person gave one of a track's objects another.
            key = item.track or (page.id, item.id), item.class_id
            if key not in numbers:
                numbers[key] = len(numbers) + 1
                class_name = self.names[item.class_id]
                self._classes.add(
                    [[page.frame.stack.name, path, len(numbers), item.track, class_name, item.class_id]]
                )
            page.values.append(numbers[key])
        canvas = np.zeros((page.height, page.width), np.uint16 if len(numbers) < 2**16 else np.uint32)
        layers = zip(page.values, page.objects, strict=True)
        paint(page, canvas, [(number, item.mask) for number, item in layers if item.mask])
        return canvas

    def finish(self) -> None:
        super().finish()
        self._classes.write("classes.csv")
