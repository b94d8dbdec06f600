"""CVAT for video 1.1: a sequence's objects as tracks."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from fewmask_server.exchange.formats.xml_text import to_text


class TrackedShape(NamedTuple):
    thing: Hashable
    """The same for one object on all its frames."""
    frame: int
    following: int | None
    """The number of the sequence's next frame."""
    tag: str
    attributes: dict[str, str]


def tracks_text(shapes: Iterable[TrackedShape]) -> Iterator[str]:
    """A track has one label and one kind of shape, so a thing that changes either is a group of tracks."""
    tracks: dict[tuple[Hashable, str, str], list[TrackedShape]] = defaultdict(list)
    for shape in sorted(shapes, key=lambda shape: shape.frame):
        tracks[shape.thing, shape.attributes["label"], shape.tag].append(shape)
    counts = Counter(thing for thing, _, _ in tracks)
    groups = {thing: number for number, thing in enumerate((t for t in counts if counts[t] > 1), 1)}
    for number, ((thing, label, tag), own) in enumerate(tracks.items()):
        source = "manual" if any(shape.attributes["source"] == "manual" for shape in own) else "auto"
        track = Element("track", id=str(number), label=label, source=source)
        if thing in groups:
            track.set("group_id", str(groups[thing]))
        frames = {shape.frame for shape in own}
        for shape in own:
            fields = {name: value for name, value in shape.attributes.items() if name not in track.attrib}
            SubElement(track, tag, {"frame": str(shape.frame), "keyframe": "1", "outside": "0"} | fields)
            # Or CVAT would draw it on frames where nobody has marked it.
            if shape.following is not None and shape.following not in frames:
                SubElement(
                    track, tag, {"frame": str(shape.following), "keyframe": "1", "outside": "1"} | fields
                )
        yield to_text(track)
