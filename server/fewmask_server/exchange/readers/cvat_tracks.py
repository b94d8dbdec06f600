"""CVAT for video 1.1: from tracks to the shapes that each frame shows."""

import posixpath
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Annotated, Any
from xml.etree.ElementTree import Element

from pydantic import AliasPath, BaseModel, BeforeValidator, Field

from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.exchange.readers.parsing import Length, declared_size, require
from fewmask_server.exchange.spool import Spool
from fewmask_server.images.names import STILL_SUFFIXES, natural_key

NOT_TAKEN = "Labelled frames that were not taken: {count}. To have them, give --frame-step 1."
MOST_INTERPOLATED = 1_000_000
TRACK = "{fewmask}track"
UNKNOWN = "unknown"
"""The tag of a shape between two keyframes that say nothing of it."""

Shape = tuple[str, dict[str, str]]
"""Its tag, and the attributes that it would have in CVAT for images, and its TRACK."""
Number = Annotated[int, Field(ge=0, lt=2**31)]

_MOVING = ("xtl", "ytl", "xbr", "ybr", "cx", "cy", "rx", "ry")


class Task(BaseModel):
    """A task, or one of its jobs. Frames are numbered as in its video, whatever its start and step."""

    id: str = ""
    name: str = ""
    source: str = ""
    subset: str = ""
    size: Number = 0
    start_frame: Number = 0
    stop_frame: Number | None = None
    step: Annotated[int, BeforeValidator(lambda text: text.removeprefix("step=")), Field(ge=1)] = Field(
        default=1, alias="frame_filter"
    )
    width: Length | None = Field(default=None, validation_alias=AliasPath("original_size", "width"))
    height: Length | None = Field(default=None, validation_alias=AliasPath("original_size", "height"))
    offset: int = 0
    """A project's file numbers each task's frames on from those of the one before it in its subset."""

    def shows(self, frame: int) -> bool:
        in_range = self.stop_frame is None or self.start_frame <= frame <= self.stop_frame
        return in_range and (frame - self.start_frame) % self.step == 0


class _Key(BaseModel):
    frame: Number
    outside: bool = False


def _tasks(meta: Element) -> list[Task]:
    own = [*meta.iterfind("task"), *meta.iterfind("job"), *meta.iterfind("project/tasks/task")]
    tasks = [Task.model_validate(_texts(meta) | _texts(each)) for each in own]
    offsets: dict[str, int] = defaultdict(int)
    for task in tasks:
        task.offset = offsets[task.subset]
        offsets[task.subset] += task.start_frame + task.step * task.size
    return tasks


def _texts(element: Element) -> dict[str, Any]:
    texts = {child.tag: _texts(child) if len(child) else (child.text or "").strip() for child in element}
    return {tag: text for tag, text in texts.items() if text}


@dataclass
class Clip:
    """A task's tracks, laid on the frames of its sequence."""

    task: Task
    frames: Mapping[int, str]
    """What to call the image of each frame that there is one of."""
    is_listed: bool
    """Our manifest lists the frames that the file speaks of."""
    spool: Spool[Shape]
    not_taken: set[int] = field(default_factory=set)
    _marked: set[int] = field(default_factory=set)
    _interpolated: int = 0

    @property
    def size(self) -> tuple[int, int] | None:
        return declared_size(self.task.width, self.task.height)

    def add(self, track: Element) -> None:
        keys = sorted(((_Key.model_validate(each.attrib), each) for each in track), key=lambda k: k[0].frame)
        label, group = track.get("label", ""), track.get("group_id", "0")
        shapes = [shape for pair in zip_longest(keys, keys[1:]) for shape in self._from(*pair)]
        # Ids start again in each job's file. CVAT also writes each ordinary shape as a track of one frame.
        identity = f"{self.task.start_frame}/{label}/{group if group != '0' else '-' + track.get('id', '')}"
        is_track = len(shapes) > 1 or group != "0" or sum(not key.outside for key, _ in keys) > 1
        named = {TRACK: f"cvat-{zlib.crc32(identity.encode()):08x}"} if is_track else {}
        for frame, (tag, attributes) in shapes:
            self._marked.add(frame)
            shape = tag, attributes | named | {"label": label, "group_id": group}
            self.spool.add(f"{self.task.id}/{frame}", shape)

    def pages(self) -> Iterator[tuple[str, list[Element]]]:
        """As in CVAT for images, a frame of the task with no shape is an empty one."""
        knows_range = self.is_listed or self.task.stop_frame is not None
        for frame in sorted(self._marked.union(self._shown if knows_range else ())):
            yield self.frames[frame], [Element(*each) for each in self.spool.get(f"{self.task.id}/{frame}")]

    @cached_property
    def _shown(self) -> list[int]:
        return sorted(filter(self.task.shows, self.frames))

    def _from(self, key: tuple[_Key, Element], after: Any) -> Iterator[tuple[int, Shape]]:
        """The shape, and those up to the next. CVAT writes them all, but other tools only the keyframes."""
        task, element, frame = self.task, key[1], key[0].frame - self.task.offset
        if key[0].outside:
            return
        if frame in self.frames:
            yield frame, (element.tag, dict(element.attrib))
        else:
            self.not_taken.add(frame)
        if after:
            end = after[0].frame - task.offset
        else:
            # A track goes on to the task's end. But CVAT does not end a shape on the last frame but one.
            end = task.stop_frame + 1 if frame + task.step < (task.stop_frame or 0) and task.stop_frame else 0
        between = self._shown[bisect_left(self._shown, frame + 1) : bisect_left(self._shown, end)]
        self._interpolated += len(between)
        if self._interpolated > MOST_INTERPOLATED:
            raise TooLarge(
                f"Over {MOST_INTERPOLATED:,} shapes lie between its keyframes: import it in parts."
            )
        for each in between:
            yield each, _between(element, after[1] if after else element, (each - frame) / (end - frame))


def _between(first: Element, last: Element, share: float) -> Shape:
    """Boxes and ellipses move evenly, and so do the corners of polygons that have equally many."""

    def mixed(one: str, other: str) -> str:
        return repr(float(one) + (float(other) - float(one)) * share)

    ours, theirs = (each.get("points", "").strip("; ").split(";") for each in (first, last))
    if first.tag != last.tag or first.tag == "mask" or len(ours) != len(theirs):
        return UNKNOWN, {}
    turn = float(first.get("rotation", 0))
    moved = {"rotation": repr(turn + ((float(last.get("rotation", 0)) - turn + 180) % 360 - 180) * share)}
    moved |= {
        name: mixed(first.get(name, ""), last.get(name, "")) for name in _MOVING if name in first.attrib
    }
    if "points" in first.attrib:
        corners = (
            map(mixed, one.split(","), other.split(",")) for one, other in zip(ours, theirs, strict=True)
        )
        moved["points"] = ";".join(map(",".join, corners))
    return first.tag, first.attrib | moved


class Clips:
    """A file has the tracks of one task or job, or of all a project's tasks."""

    def __init__(self, file: SourceFile, reading: Reading, spool: Spool[Shape]) -> None:
        self._file, self._reading, self._spool = file, reading, spool
        self._clips: dict[str, Clip | None] = {}
        self.meta = Element("meta")

    def add(self, track: Element) -> None:
        """A task whose frames cannot be found is reported once, and spares the others."""
        tasks, reading = self._tasks, self._reading
        task = tasks.get(track.get("task_id", "")) if len(tasks) > 1 else next(iter(tasks.values()))
        if task is None:
            raise BadInput("A track is of a task that the file does not list: export it again.")
        if task.id not in self._clips:
            self._clips[task.id] = None
            with reading.reporter.attempt(self._file.shown):
                self._clips[task.id] = _find_clip(
                    task, self._file, reading, self._spool, alone=len(tasks) == 1
                )
        if clip := self._clips[task.id]:
            clip.add(track)

    def found(self) -> list[Clip]:
        return list(filter(None, self._clips.values()))

    @cached_property
    def _tasks(self) -> dict[str, Task]:
        return {task.id: task for task in _tasks(self.meta) or [Task()]}


def _find_clip(task: Task, file: SourceFile, reading: Reading, spool: Spool[Shape], *, alone: bool) -> Clip:
    """On the video, stack or folder that the task or the file is named after. Else on the only one."""
    manifest = reading.manifests.over(file)
    if manifest and task.source in manifest.frames:
        return Clip(task, manifest.frames[task.source], True, spool)
    images = reading.index.by_name.values()
    stacks = {image.name: image for image in images if image.frames}
    folders: dict[str, list[str]] = defaultdict(list)
    for image in images:
        if suffix(image.name) in STILL_SUFFIXES and not image.frames:
            folders[posixpath.dirname(image.name)].append(image.name)
    known = [*stacks, *(name for name in folders if name not in stacks)]
    fresh = [name for name in known if reading.index.by_name[folders.get(name, [name])[0]].source is not None]
    clues = filter(None, [task.source, task.name, *((file.name, file.folder) if alone else ())])
    choices = [[name for name in known if _is_called(name, clue)] for clue in clues]
    if alone:
        choices += [[name for name in fresh if name in stacks], fresh, [*stacks], known]
    fitting = next(filter(None, choices), [])
    fitting = [name for name in fitting if name in fresh] or fitting
    if len(fitting) != 1:
        called = f" {task.source or task.name!r}" * bool(task.source or task.name)
        raise BadInput(
            f"Its tracks are for a video or a folder of frames{called}, and"
            f" {'several fit' if fitting else 'there is none'}: import the file together with that one alone."
        )
    name = fitting[0]
    return Clip(task, stacks[name].frames if name in stacks else _numbered(folders[name], task), False, spool)


def _is_called(name: str, clue: str) -> bool:
    return stem(posixpath.basename(name)).casefold() == stem(posixpath.basename(clue)).casefold()


def _numbered(names: list[str], task: Task) -> dict[int, str]:
    """CVAT calls a video's frames by their numbers. Other pictures have their places in name order."""
    numbers = [stem(posixpath.basename(name)).removeprefix("frame_") for name in names]
    if all(len(each) == 6 and each.isdecimal() for each in numbers) and task.source:
        return dict(zip(map(int, numbers), names, strict=True))
    names = sorted(set(names))
    require(
        names == sorted(names, key=natural_key),
        "Its frames' numbers have no leading zeros, so their order in CVAT is not known: export it as"
        " “CVAT for images”.",
    )
    require(
        (task.stop_frame or 0) < len(names),
        f"It goes up to frame {task.stop_frame}, but the folder has {len(names):,} images: import them all.",
    )
    return dict(enumerate(names))
