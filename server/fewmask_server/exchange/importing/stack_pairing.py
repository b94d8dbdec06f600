"""Which sequence a label volume or a mask stack is for: by its name, or else by where it lies."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.naming import plain, words
from fewmask_server.exchange.importing.pairing import Candidate, ImageIndex, Match
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.exchange.stacks import Stack
from fewmask_server.images.volumes.grid import Placement
from fewmask_server.images.volumes.volume import Volume

_FIRST_CHANNEL = re.compile(r"_0000$")
_IN_PLACE = "Resample it onto the image with nearest neighbours, or save it with the image's header."


class Target(NamedTuple):
    stack: Stack
    frames: Mapping[int, str]
    """The names of its images, by position."""
    source: str | None = None
    """Where it came from, if it came with this import."""

    def placed(self, labels: Volume) -> Placement:
        """How the labels' voxels become its own. Raises BadInput, with the cause, if they are not its own."""
        stack, grid = self.stack, self.stack.grid
        if stack.kind == "volume" and not stack.is_volume:
            raise BadInput(
                f"The slices of {stack.name!r} lie on no regular grid, so no label volume fits them."
            )
        has_place = stack.source.is_placed if stack.source else stack.is_volume
        try:
            if labels.is_placed and has_place:
                placement = labels.grid.placed_in(grid)
            elif stack.is_volume and not stack.source:
                raise BadInput("its header does not say where it lies")
            else:
                placement = Placement(stack.to_stored.undone(), (0, 0, 0))
            ours = labels.grid.turned(placement.turn)
            # 3D Slicer crops a segmentation to its segments. Of any other file, a part may be missing.
            if not labels.segments and ours.shape != grid.shape:
                raise BadInput(f"it has {_listed(ours.shape)} voxels, not {_listed(grid.shape)}")
            if not labels.segments and any(placement.start):
                raise BadInput(ours.shift_from(grid))
        except BadInput as cause:
            raise BadInput(f"It does not lie on {stack.name!r}: {cause.detail}. {_IN_PLACE}") from None
        return placement

    def lies_under(self, labels: Volume) -> bool:
        with suppress(BadInput):
            return self.stack.is_volume and self.placed(labels) is not None
        return False


class StackIndex:
    def __init__(self, targets: Iterable[tuple[str, Target]], labels: Collection[str]) -> None:
        """A sequence may answer to several names. `labels` are the paths that may be looked up."""
        self.by_name, self._labels = dict(targets), labels

    def paired(self, path: str) -> tuple[Target, Match]:
        match = self._index.paired(path)
        return self.by_name[match.image.name], match

    def among_namesakes(self, named: Target, labels: Volume) -> Target:
        """A folder with several DICOM series gives them all its name, the later ones with a number."""
        others = (its for name, its in self.by_name.items() if name.startswith(f"{named.stack.name} ("))
        series = (its for its in chain([named], others) if not its.stack.open_source)
        return next((its for its in series if its.lies_under(labels)), named)

    def under(self, path: str, labels: Volume) -> tuple[Target, Match] | None:
        """The one volume that they lie on, for labels whose name fits none, such as `Segmentation.seg.nrrd`.

        A label file beside this one that is named after a volume counts against it. So does a number that is
        another case's, unless the place is a scanner's own: resampled data sets give every case the same one.
        """
        folder, numbers = posixpath.dirname(path), _numbers(path)
        fitting = {}
        for target in self.by_name.values() if labels.is_placed else ():
            name, its_numbers = target.stack.name, _numbers(target.stack.name)
            is_another_case = (
                target.stack.open_source and numbers and its_numbers and not numbers & its_numbers
            )
            if not is_another_case and (folder, name) not in self._claimed and target.lies_under(labels):
                shared = posixpath.commonprefix([name.split("/"), folder.split("/")])
                fitting[name] = len(shared), len(numbers & its_numbers), target.source is not None
        best = [name for name, rank in fitting.items() if rank == max(fitting.values())]
        if len(best) > 1:
            raise BadInput(f"It lies on both {best[0]!r} and {best[1]!r}: name it after one, or give --pair.")
        for name in best:
            base = posixpath.basename(path)
            pattern = re.sub(r"[^/]*\d[^/]*/", "*/", path)
            return self.by_name[name], Match(Candidate(name), True, pattern, "by position", plain(stem(base)))
        return None

    @cached_property
    def _index(self) -> ImageIndex:
        return ImageIndex(self._names(), self._labels)

    def _names(self) -> Iterator[tuple[str, Candidate]]:
        for name, target in self.by_name.items():
            image = Candidate(target.stack.name, source=target.source)
            yield name, image
            # nnU-Net numbers a case's channels, and not its labels.
            if (case := _FIRST_CHANNEL.sub("", stem(name)) + suffix(name)) not in self.by_name:
                yield case, image

    @cached_property
    def _claimed(self) -> set[tuple[str, str]]:
        claimed = set()
        for path in self._labels:
            with suppress(BadInput):
                claimed.add((posixpath.dirname(path), self._index.paired(path).image.name))
        return claimed


def _numbers(path: str) -> set[int]:
    return {int(word) for word in words(path) if word.isdecimal()} - {0}


def _listed(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, shape))
