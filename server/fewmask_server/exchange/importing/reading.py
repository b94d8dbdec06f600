"""What a format's reader is given: a way to find each image, and a place for what it draws on it."""

import posixpath
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from fewmask_ml.mask_files.meanings import Meanings
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.matching import Candidate, ImageIndex, Match
from fewmask_server.exchange.importing.neighbours import Neighbours
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.importing.turning import turned
from fewmask_server.exchange.labels import ClassRef, Drawing, Mark
from fewmask_server.exchange.manifest import ManifestClass
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.exchange.spool import Spool

Size = tuple[int, int]
"""Width, then height."""


class Use(NamedTuple):
    """A class as a file named it, with what its meaning may depend on."""

    source: str
    folder: str
    label: ClassRef


@dataclass
class Contribution:
    """One file's labels for one image, upright."""

    file: str
    image: str
    source: str
    format: str
    drawing: Drawing
    complete: bool
    exact: bool
    incidental: bool
    """It was given as the labels of other images, and this one is from an earlier import."""

    def use(self, mark: Mark) -> Use:
        return Use(self.source, posixpath.basename(posixpath.dirname(self.file)), mark.label)


class Reading:
    """Readers of different files run in threads, and share it."""

    def __init__(
        self,
        files: Sequence[SourceFile],
        index: ImageIndex,
        manifests: Manifests,
        options: ImportOptions,
        max_pixels: int,
        reporter: Reporter,
        drawings: Spool[Contribution],
        progress: Callable[[int, int], None],
    ) -> None:
        self.manifests, self.max_pixels, self.reporter = manifests, max_pixels, reporter
        self.drawings, self._index, self._progress = drawings, index, progress
        self._done, self._expected = count(1), max(len(files), index.fresh_count)
        self.mask_values = {file.source: Meanings(options.background, options.ignore) for file in files}
        self.declared: dict[ClassRef, ManifestClass | None] = {
            ClassRef(entry.name): entry for entry in manifests.classes()
        }
        self.used: set[Use] = set()
        self.formats: set[str] = set()
        self.consumed: set[SourceFile] = set()
        """Files that a reader has used beside its own."""
        self.neighbours = Neighbours(files)
        self._declared_lists: dict[int, object] = {}

    def has_image(self, name: str) -> bool:
        return bool(self._index.namesakes(name))

    def declare(self, classes: Iterable[ClassRef]) -> None:
        """Classes that the data set has, in its own order, whether or not an object uses them."""
        for label in classes:
            self.declared.setdefault(label, None)

    def declare_list(self, names: Mapping[int, str], classes: Iterable[ClassRef]) -> None:
        """As `declare`, for `names` that many files share: `classes` is read only the first time."""
        if names and id(names) not in self._declared_lists:
            self._declared_lists[id(names)] = names
            self.declare(classes)

    def label(
        self,
        file: SourceFile,
        format_name: str,
        draw: Callable[[Drawing], None],
        *,
        image: str | None = None,
        size: Size | None = None,
        own_name_first: bool = False,
    ) -> None:
        """Finds the image and has `draw` put the file's objects on it. Any failure is reported.

        `image` is what the file calls the image; without it, the file is named after the image. `size` is the
        size that the file says it has.
        """
        done = next(self._done)
        self._progress(done, max(done, self._expected))
        place = "" if image is None or own_name_first else f"Labels of {image!r}: "
        with self.reporter.attempt(file.shown, place):
            match = self._find(file, image, own_name_first)
            if match.image.id is None:
                raise BadInput(f"The image {match.image.name!r} was left out: import it, then this again.")
            drawing = self._draw(match.image, size, draw)
            for problem in drawing.problems:
                self.reporter.leave_out(file.shown, place + problem)
            if drawing.problems and not drawing.marks:
                return
            manifest = self.manifests.over(file)
            complete = not drawing.problems and not (manifest and match.image.name in manifest.incomplete)
            self.formats.add(format_name)
            incidental = file.role == "labels" and self._index.fresh_count > 0 and not match.image.fresh
            contribution = Contribution(
                file.shown,
                match.image.name,
                file.source,
                format_name,
                drawing,
                complete,
                match.exact,
                incidental,
            )
            self.used.update([contribution.use(mark) for mark in drawing.marks])
            self.drawings.add(str(match.image.id), contribution)

    def _find(self, file: SourceFile, image: str | None, own_name_first: bool) -> Match:
        if manifest := self.manifests.over(file):
            name = manifest.label_files.get(file.name) or manifest.label_names.get(image or "")
            if name and name in self._index:
                return self._index.exactly(name)
            if name:
                return self._index.named(name, "")
        if image is None:
            return self._index.paired(file.name)
        if own_name_first:
            # Files are often renamed in pairs, which leaves a stale name inside the label.
            with suppress(BadInput):
                return self._index.paired(file.name)
        return self._index.named(image, file.folder)

    def _draw(self, image: Candidate, size: Size | None, draw: Callable[[Drawing], None]) -> Drawing:
        upright = image.width, image.height
        unturned = size is not None and size != upright
        if size is not None and unturned and not (image.orientation > 4 and size == upright[::-1]):
            raise BadInput(
                f"It is for an image of {size[0]} x {size[1]} pixels, but {image.name!r} has"
                f" {image.width} x {image.height}: make the labels at the image's own size."
            )
        drawing = Drawing(*(size or upright))
        draw(drawing)
        if unturned:
            self.reporter.note("Labels made on a photo's unrotated pixels were turned with it: {count}.")
            return turned(drawing, image.orientation)
        if image.orientation > 1 and (size is None or image.orientation < 5 or image.width == image.height):
            self.reporter.note(
                "Labels whose size does not show whether they were made on the upright photo were taken to"
                " be so: {count}."
            )
        return drawing
