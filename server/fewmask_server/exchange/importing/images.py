"""An import's images, as far as the plan needs to know them. None has a row yet."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PIL import ExifTags

from fewmask_server.context import Context
from fewmask_server.errors import Conflict
from fewmask_server.exchange.importing.groups import grouping
from fewmask_server.exchange.importing.pairing import Candidate
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.returning import StoredFile
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.parallel import map_ahead
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.images import files
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.frames import DICOM_TYPE, known_orientation
from fewmask_server.images.ingest import PreparedImage, frame_name, prepare
from fewmask_server.images.metadata import without_metadata
from fewmask_server.images.patients import share_one_id
from fewmask_server.images.slices import with_slices
from fewmask_server.images.stills import open_header
from fewmask_server.sequences.membership import Membership, of_frame

_VIEW_MAGIC = (b"\xff\xd8", b"\x89PNG")


class Arrival(NamedTuple):
    file: SourceFile
    image: Candidate
    frame: int | None
    sha256: str
    prepared: PreparedImage | None
    """Its stored files. None where only a plan is asked for."""
    membership: Membership | None = None


class Sent(NamedTuple):
    file: SourceFile
    sent_as: str
    name: str
    """In the project, which may have it already under another."""


def open_images(
    context: Context,
    sent: Sequence[Sent],
    stored: Mapping[str, StoredFile],
    options: ImportOptions,
    reporter: Reporter,
    progress: Callable[[int, int], None],
    rowless: list[PreparedImage] | None,
) -> list[Arrival]:
    """With `rowless`, the files are decoded and stored, and listed there for the caller to clear up."""
    group_of, done = grouping(options), 0

    def open_file(item: Sent) -> list[Arrival]:
        file, name = item.file, item.name
        with reporter.attempt(file.shown):
            data, group = file.read(), group_of(item.sent_as)
            if name in stored and stored[name].sha256 != hashlib.sha256(data).hexdigest():
                data = _original_of(context, stored[name], data, name)
            # A long video is one file, and must not hold up Cancel.
            on_frame = partial(progress, done, len(sent))
            if rowless is None:
                return _measured(context, item, data, options.step, on_frame)
            rowless.extend(prepared := prepare(context, name, data, group, options.step, on_frame))
            images = (
                Candidate(
                    p.name, p.width, p.height, p.orientation, file.source, {}, p.media_type == DICOM_TYPE
                )
                for p in prepared
            )
            return [
                Arrival(file, image, p.frame, p.sha256, p, p.membership)
                for image, p in zip(images, prepared, strict=True)
            ]
        return []

    arrivals: dict[str, Arrival] = {}
    with closing(map_ahead(open_file, sent)) as opened:
        for done, found in enumerate(opened, 1):
            progress(done, len(sent))
            for arrival in found:
                if arrivals.setdefault(arrival.image.name, arrival).sha256 != arrival.sha256:
                    reporter.leave_out(arrival.file.shown, _taken(arrival.image.name).detail)
                    # Labels of that name may be for either file, so the one that stays takes none.
                    name = arrival.image.name
                    arrivals[name] = arrivals[name]._replace(image=Candidate(name, source=""))
    return _regrouped(list(arrivals.values()), reporter)


def _original_of(context: Context, stored: StoredFile, data: bytes, name: str) -> bytes:
    """An export gives an image out without its metadata, and it is still that image when it comes back."""
    original = context.storage.get(files.original_key(stored.sha256))
    if data[:2] == original[:2] and data.startswith(_VIEW_MAGIC) and without_metadata(original) == data:
        return original
    raise _taken(name)


def _regrouped(arrivals: list[Arrival], reporter: Reporter) -> list[Arrival]:
    """Under one patient id, every image would be held out, or none."""
    prepared = (arrival.prepared for arrival in arrivals if arrival.prepared)
    if not share_one_id({(image.group, image.study_group) for image in prepared if image.study_group}):
        return arrivals
    reporter.note("Many DICOM studies have one patient id, so each study is a group of its own.")
    return [
        arrival._replace(prepared=replace(arrival.prepared, group=arrival.prepared.study_group))
        if arrival.prepared and arrival.prepared.study_group
        else arrival
        for arrival in arrivals
    ]


def _measured(
    context: Context, item: Sent, data: bytes, frame_step: int, on_frame: Callable[[], None]
) -> list[Arrival]:
    sha256, limit, found = hashlib.sha256(data).hexdigest(), context.settings.max_image_pixels, []
    if data.startswith(_VIEW_MAGIC):  # Their headers say enough, and they are most files.
        header = open_header(data, limit)
        tag = header.getexif().get(ExifTags.Base.Orientation) if "exif" in header.info else 1
        width, height = header.size[::-1] if known_orientation(tag) > 4 else header.size
        image = Candidate(item.name, width, height, known_orientation(tag), item.file.source)
        return [Arrival(item.file, image, None, sha256, None)]
    with closing(with_slices(data, decode_frames(data, limit, frame_step))) as frames:
        for frame, place in frames:
            on_frame()
            view_type = files.JPEG if frame.lossy else files.PNG
            name = item.name if frame.index is None else frame_name(item.name, frame.index, view_type)
            image = Candidate(
                name, *frame.size, frame.orientation, item.file.source, {}, frame.media_type == DICOM_TYPE
            )
            its = of_frame(item.name, sha256, frame.media_type, frame.index, place, frame.sequence)
            found.append(Arrival(item.file, image, frame.index, sha256, None, its))
    return found


def _taken(name: str) -> Conflict:
    return Conflict(
        f"The project already has a different image named {name!r}: rename the file, or"
        " delete that image first."
    )
