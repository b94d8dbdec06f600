"""Which sequence an image belongs in, as far as its file and its name tell."""

import hashlib
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from fewmask_server.images.frames import SequenceOf
from fewmask_server.images.names import natural_key
from fewmask_server.images.slices import Slice
from fewmask_server.sequences.series import Arrangement, Member, arrange


@dataclass(frozen=True)
class Membership:
    key: str
    """Equal for images that go together."""
    name: str
    of: SequenceOf
    place: Slice | None = None
    """In a DICOM series, whose slices decide together which sequences they make."""


def _key(*parts: object) -> str:
    return hashlib.sha256("/".join(map(str, parts)).encode()).hexdigest()


def of_frame(
    file_name: str,
    sha256: str,
    media_type: str,
    index: int | None,
    place: Slice | None,
    stated: SequenceOf | None = None,
) -> Membership | None:
    if place is None and stated is None and index is None:
        return None
    key = place.series if place and index is None else _key(sha256, file_name)
    of = stated or SequenceOf("video" if media_type.startswith("video/") else "stack")
    return Membership(key, file_name, of, place)


def of_folder(image_name: str, source: str, size: tuple[int, int]) -> Membership:
    """`source` is the folder that was imported, which names the frames that lie directly in it."""
    name = posixpath.dirname(image_name) or posixpath.basename(source) or "frames"
    return Membership(_key(name, *size), name, SequenceOf("folder"))


def foresee(images: Iterable[tuple[str, int | None, Membership]]) -> list[Arrangement]:
    """The sequences that images, each with its name and its place in its file, make among themselves."""
    together = defaultdict(list)
    for image in images:
        together[image[2].key].append(image)
    found = []
    for frames in together.values():
        its = frames[0][2]
        if its.place:
            arranged = arrange([Member(name, each.place) for name, _, each in frames if each.place])
            found += [each for each in arranged if len(each.positions) > 1]
        else:
            frames.sort(key=lambda frame: (frame[1] or 0, natural_key(frame[0])))
            positions = {name: position for position, (name, _, _) in enumerate(frames)}
            found.append(Arrangement(its.name, its.of, None, positions))
    uses = Counter[str]()
    for number, each in enumerate(found):
        uses[each.name] += 1
        if uses[each.name] > 1:
            found[number] = each._replace(name=numbered(each.name, uses[each.name]))
    return found


def numbered(name: str, number: int) -> str:
    """A folder may hold several series."""
    return f"{name} ({number})"
