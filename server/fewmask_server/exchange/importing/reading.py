"""What a format's reader is given: a way to find each image, and a place for what it draws on it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.manifests import Manifests
from fewmask_server.exchange.importing.naming import splits
from fewmask_server.exchange.importing.neighbours import Neighbours
from fewmask_server.exchange.importing.pairing import Candidate, ImageIndex, Match
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.importing.stack_pairing import StackIndex, Target
from fewmask_server.exchange.importing.turning import turned
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.manifest import ManifestClass
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.exchange.spool import Spool
from fewmask_server.images.names import VOLUME_SUFFIXES, split_suffix

Size = tuple[int, int]
"""Width, then height."""


class StackPage(NamedTuple):
    sequence: str
    position: int


@dataclass(eq=False)
class Contribution:
    """One file's labels for one image. Its drawing, which is upright, waits on disk."""

    file: SourceFile
    format: str
    match: Match
    drawing_key: str | None = None
    """None if it could not be read, which leaves the image incomplete."""
    classes: tuple[ClassRef, ...] = ()
    awaits_meaning: bool = False
    """Its drawing has only a mask's values so far."""
    page: StackPage | None = None
    """Where it is one of a file that labels a whole sequence."""
    numbers: Sequence[int] = ()
    """Of its objects, where a mask's values number them."""
    tracks: Sequence[int] = ()
    """For each object of a page, the structure that it is a slice of."""


class Reading:
    """Readers of different files run in threads, and share it."""

    def __init__(
        self,
        files: Sequence[SourceFile],
        index: ImageIndex,
        stacks: StackIndex,
        manifests: Manifests,
        options: ImportOptions,
        max_pixels: int,
        reporter: Reporter,
        drawings: Spool[Drawing],
        progress: Callable[[int, int], None],
    ) -> None:
        self.index, self.manifests, self.options, self.max_pixels = index, manifests, options, max_pixels
        self.stacks, self.reporter, self._drawings, self.progress = stacks, reporter, drawings, progress
        fresh = sum(image.source is not None for image in index.by_name.values())
        self._keys, self._done, self._expected = count(), count(1), max(len(files), fresh)
        self.parts: dict[str, list[Contribution]] = defaultdict(list)
        """By the image's name."""
        self.declared: dict[ClassRef, ManifestClass | None] = {
            ClassRef(entry.name): entry for entry in manifests.classes()
        }
        self.formats: dict[SourceFile, str] = {}
        """Of each file that was recognised as labels."""
        self.neighbours = Neighbours(files)
        self._declared_lists: dict[int, object] = {}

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
        draw: Callable[[Drawing], None],
        *,
        image: str | Match | None = None,
        size: Size | None = None,
        own_name_first: bool = False,
        page: StackPage | None = None,
        is_on_view: bool = False,
    ) -> None:
        """Finds the image and has `draw` put the file's objects on it. Any failure is reported.

        `image` is what the file calls the image; without it, the file is named after the image. `size` is the
        size that the file says it has. With `is_on_view`, it says that it lies on a slice turned upright.
        """
        self.progress(done := next(self._done), max(done, self._expected))
        place = f"Labels of {image!r}: " if isinstance(image, str) and not own_name_first else ""
        with self.reporter.attempt(file.shown, place):
            match = image if isinstance(image, Match) else self.find(file, image, own_name_first)
            if not match.image.width:
                cause = (
                    "is a stack or video: name a frame" if match.image.frames else "was left out: import it"
                )
                raise BadInput(f"The image {match.image.name!r} {cause}, then import these labels again.")
            part = Contribution(file, self.formats[file], match, page=page)
            self.parts[match.image.name].append(part)
            if match.image.is_dicom and self._is_on_stored_pixels(file, match.image, size, is_on_view):
                drawing = self._draw_unturned(match.image, draw)
            else:
                drawing = self._draw(match.image, size, draw)
            for problem in drawing.problems:
                self.reporter.leave_out(file.shown, place + problem)
            if drawing.marks or not drawing.problems:
                self.keep(part, drawing)

    def keep(self, part: Contribution, drawing: Drawing) -> None:
        part.drawing_key, part.awaits_meaning = str(next(self._keys)), drawing.values is not None
        part.classes = tuple({mark.label for mark in drawing.marks})
        self._drawings.add(part.drawing_key, drawing)

    def withdraw(self, file: SourceFile, match: Match) -> None:
        """What the file drew on an image is void, which leaves the image incomplete."""
        parts = self.parts[match.image.name]
        for part in [part for part in parts if part.file is file]:
            parts.remove(part)
        parts.append(Contribution(file, self.formats[file], match))

    def drawing(self, part: Contribution) -> Drawing:
        return self._drawings.get(part.drawing_key or "")[0]

    def find(self, file: SourceFile, image: str | None = None, own_name_first: bool = False) -> Match:
        manifest = self.manifests.over(file)
        if manifest and (
            name := manifest.label_files.get(file.name) or manifest.label_names.get(image or "")
        ):
            return self.index.named(name, "")
        if image is None:
            return self.index.paired(self._as_paired(file.name))
        if own_name_first:
            # Files are often renamed in pairs, which leaves a stale name inside the label.
            with suppress(BadInput):
                if not (match := self.index.paired(self._as_paired(file.name))).numbered:
                    return match
        return self.index.named(image, file.folder)

    def find_stack(self, file: SourceFile) -> tuple[Target, Match]:
        manifest = self.manifests.over(file)
        if manifest and (target := self.stacks.by_name.get(manifest.label_files.get(file.name, ""))):
            return target, Match(Candidate(target.stack.name))
        return self.stacks.paired(self._as_paired(file.name))

    def drop_namesakes_labels(self) -> None:
        """Of files that fit an image alike, some are for an image of that name in another folder or split."""
        for name, parts in self.parts.items():
            parts.sort(key=lambda part: part.file.shown)
            for rivals in (
                [part for part in parts if part.format == each] for each in {p.format for p in parts}
            ):
                for part, reason in _namesakes_labels(rivals) if len(rivals) > 1 else ():
                    self.reporter.leave_out(
                        part.file.shown, f"The only image of this name, {name!r}, {reason}."
                    )
                    parts.remove(part)

    def _as_paired(self, path: str) -> str:
        """With the person's rule, the label's name as its image has it."""
        theirs, _, ours = (self.options.pair or "*=*").partition("=")
        (before, after), (folder, base) = ours.split("*"), posixpath.split(path)
        name, ending = split_suffix(base)
        if not (name.startswith(before) and name.endswith(after)):
            return path
        return posixpath.join(
            folder, theirs.replace("*", name.removeprefix(before).removesuffix(after)) + ending
        )

    def _is_on_stored_pixels(
        self, file: SourceFile, image: Candidate, size: Size | None, is_on_view: bool
    ) -> bool:
        """Other programs show a DICOM slice as it is stored, so that is what their labels lie on."""
        if suffix(file.name) in VOLUME_SUFFIXES:  # It is placed by its header.
            return False
        manifest = self.manifests.over(file)
        if is_on_view or (manifest and manifest.turned & {image.name, manifest.label_files.get(file.name)}):
            if image.orientation == 1:
                raise BadInput(
                    f"They were made on the slice turned upright, but {image.name!r} is from an earlier"
                    " release, which did not turn it: import the scan and its labels into a new project."
                )
            return False
        return image.orientation > 1 and size in (None, _stored_size(image))

    def _draw_unturned(self, image: Candidate, draw: Callable[[Drawing], None]) -> Drawing:
        draw(drawing := Drawing(*_stored_size(image)))
        self.reporter.note("Labels on DICOM slices' stored pixels were turned upright with them: {count}.")
        return turned(drawing, image.orientation)

    def _draw(self, image: Candidate, size: Size | None, draw: Callable[[Drawing], None]) -> Drawing:
        upright = image.width, image.height
        unturned = size is not None and size != upright
        if size is not None and unturned and not (image.orientation > 4 and size == upright[::-1]):
            raise BadInput(
                f"It is for an image of {size[0]} x {size[1]} pixels, but {image.name!r} has"
                f" {image.width} x {image.height}: make the labels at the image's own size."
            )
        drawing = Drawing(*(size or upright), unturned=unturned)
        draw(drawing)
        if unturned:
            self.reporter.note("Labels made on a photo's unrotated pixels were turned with it: {count}.")
            return turned(drawing, image.orientation)
        may_be_unturned = size is None or image.orientation < 5 or image.width == image.height
        if image.orientation > 1 and may_be_unturned and not image.is_dicom:
            self.reporter.note(
                "Labels whose size does not show whether they were made on the upright photo were taken to"
                " be so: {count}."
            )
        return drawing


def _stored_size(image: Candidate) -> Size:
    return (image.height, image.width) if image.orientation > 4 else (image.width, image.height)


def _namesakes_labels(rivals: Sequence[Contribution]) -> Iterator[tuple[Contribution, str]]:
    image, said = rivals[0].match.image, [splits(part.file.shown) for part in rivals]
    common, own = set.intersection(*said), splits(f"{image.source or ''}/{image.name}")
    splits_differ = len({frozenset(each - common) for each in said if each - common}) > 1
    kinds = [(part.file.source, posixpath.basename(part.match.pattern)) for part in rivals]
    exact = {kind: part.file.shown for kind, part in zip(kinds, rivals, strict=True) if part.match.exact}
    for part, kind, its in zip(rivals, kinds, said, strict=True):
        if not part.match.exact and kind in exact:
            yield part, f"is labelled by {exact[kind]!r}: import this one's image too"
        elif splits_differ and its - common and not (its - common) & own:
            yield part, "has labels in several splits: import each split by itself, or --skip the others"
