"""Videos, stacks and volumes on this machine, as the frames that a model is asked about.

They are read twice: a sequence's order and its window are known only once all of it has been seen.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import reduce
from typing import NamedTuple

import PIL.Image

from fewmask.client.local_files import LocalFile
from fewmask_server.errors import ApiError
from fewmask_server.exchange.formats.interface import FramePlace
from fewmask_server.exchange.names import stem
from fewmask_server.exchange.stacks import Stack, series_turn
from fewmask_server.images import files
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.depth import covering, draw
from fewmask_server.images.frames import TIFF_TYPE, VOLUME_TYPES, Frame, RawImage, make_upright
from fewmask_server.images.ingest import frame_name
from fewmask_server.images.names import is_image_name
from fewmask_server.images.slices import Slice, with_slices
from fewmask_server.images.volumes.reading import open_volume
from fewmask_server.sequences.membership import Membership, foresee, of_frame
from fewmask_server.sequences.series import Arrangement
from fewmask_server.settings import Settings
from fewmask_server.windows.schemas import DisplayWindow, ImageWindows

MAX_PIXELS = Settings.model_fields["max_image_pixels"].default
# The other orientations undo themselves.
_UNDONE = {6: 8, 8: 6}


class LocalFrame(NamedTuple):
    name: str
    """As an import would call it."""
    view: bytes
    """An 8-bit picture, as an import would store it."""
    raw: RawImage
    place: FramePlace
    orientation: int
    """Of EXIF's eight, the one by which a DICOM slice was turned upright. Otherwise 1."""

    def turned_back(self, mask: PIL.Image.Image) -> PIL.Image.Image:
        """The model saw the slice upright, but its mask is to lie on the pixels of its file."""
        return make_upright(mask, _UNDONE.get(self.orientation, self.orientation))


class _Seen(NamedTuple):
    file: LocalFile
    frame: int | None
    membership: Membership
    size: tuple[int, int]
    media_type: str
    needs: DisplayWindow | None


class LocalSequences:
    def __init__(self, frame_step: int) -> None:
        self._frame_step = frame_step
        self._seen: dict[str, _Seen] = {}
        self._places: dict[str, tuple[FramePlace, DisplayWindow | None]] = {}
        self.files: set[LocalFile] = set()
        """Those that are sequences, or parts of one."""
        self.problems: dict[LocalFile, str] = {}

    def look_at(self, file: LocalFile) -> None:
        """A lone picture that cannot be read here is left to the server, which may have more decoders."""
        seen = {}
        try:
            with self._decoded(file) as frames:
                for frame, place in frames:
                    its = of_frame(file.name, "", frame.media_type, frame.index, place, frame.sequence)
                    if its is None:
                        return
                    needs = frame.depth.needs if frame.depth else None
                    seen[_name(file, frame)] = _Seen(
                        file, frame.index, its, frame.size, frame.media_type, needs
                    )
        except (ApiError, OSError) as error:
            self.problems[file] = str(error).replace("on the server", "on this machine")
        else:
            self._seen |= seen

    def arrange(self, folder_name: str, learnt_window: Callable[[], DisplayWindow | None]) -> None:
        """`folder_name` names a series whose files lie directly in the folder."""
        uses: Counter[str] = Counter()
        for found in foresee((name, seen.frame, seen.membership) for name, seen in self._seen.items()):
            own = [self._seen[name] for name in found.positions]
            names = {seen.file.name for seen in own}
            name = folder_name if len(names) > 1 and found.name in names else found.name
            base = stem(name) if is_image_name(name) else name
            uses[base.casefold()] += 1
            base += f"~{uses[base.casefold()]}" * (uses[base.casefold()] > 1)
            stack, window = _stack(name, found, own), None
            if needs := [seen.needs for seen in own if seen.needs]:
                window = ImageWindows(project=learnt_window(), automatic=reduce(covering, needs)).shown
            for each, position in found.positions.items():
                self._places[each] = FramePlace(stack, base, position), window
            self.files.update(seen.file for seen in own)

    def volumes(self) -> Counter[str]:
        """How many slices there are of each one that a label volume can be laid on, by its stem."""
        return Counter(place.stem for place, _ in self._places.values() if place.stack.is_volume)

    def frame_names(self) -> list[str]:
        return list(self._places)

    def sliced(self) -> set[str]:
        """The frames that have no file of their own, and whose volume holds their masks."""
        places = self._places.items()
        return {name for name, (at, _) in places if at.stack.is_volume and self._seen[name].frame is not None}

    def frames(self, file: LocalFile) -> Iterator[LocalFrame]:
        with self._decoded(file) as frames:
            for frame, in_series in frames:
                if (name := _name(file, frame)) not in self._places:
                    continue
                (place, window), picture, raw = self._places[name], frame.picture, frame.raw()
                if frame.depth and frame.depth.takes(window):
                    picture = PIL.Image.fromarray(draw(raw.values, frame.depth, window))
                view = files.encode_view(picture, _view_type(frame))
                yield LocalFrame(name, view, raw, place, in_series.orientation if in_series else 1)

    @contextmanager
    def _decoded(self, file: LocalFile) -> Iterator[Iterator[tuple[Frame, Slice | None]]]:
        data = file.path.read_bytes()
        with closing(with_slices(data, decode_frames(data, MAX_PIXELS, self._frame_step))) as frames:
            yield frames


def _stack(name: str, found: Arrangement, own: list[_Seen]) -> Stack:
    first = own[0]
    if first.media_type in VOLUME_TYPES:
        with first.file.path.open("rb") as file:
            return Stack.of_file(name, open_volume(file))
    indexes = {position: seen.frame for position, seen in zip(found.positions.values(), own, strict=True)}
    turn = series_turn(first.membership.place, indexes)
    shape = (*first.size, max(indexes) + 1)
    tiff = first.file.path.read_bytes if first.media_type == TIFF_TYPE else None
    return Stack(name, found.of.kind, shape, found.of.affine, upright=turn, read_tiff=tiff)


def _view_type(frame: Frame) -> str:
    return files.JPEG if frame.lossy else files.PNG


def _name(file: LocalFile, frame: Frame) -> str:
    return file.name if frame.index is None else frame_name(file.name, frame.index, _view_type(frame))
