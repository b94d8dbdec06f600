"""A file becomes images in two steps: slow work outside any transaction, then a batch of rows."""

import hashlib
import posixpath
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import PIL.Image
from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_server.context import Context
from fewmask_server.database import after_commit, lock
from fewmask_server.errors import Busy, TooLarge
from fewmask_server.images import files
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.frames import DICOM_TYPE, Frame, refusing_damage
from fewmask_server.images.kinds import DEFAULT_FRAME_STEP
from fewmask_server.images.names import clean_name
from fewmask_server.images.rows import new_image
from fewmask_server.images.slices import with_slices
from fewmask_server.images.tables import Image, live_in
from fewmask_server.images.values import pack_values
from fewmask_server.sequences.joining import Newcomer, join
from fewmask_server.sequences.membership import Membership, of_frame
from fewmask_server.settings import MEGABYTE
from fewmask_server.storage import Storage
from fewmask_server.windows.automatic import cover_frames
from fewmask_server.windows.schemas import DisplayWindow

Outcome = Literal["added", "existing", "conflict"]

_DESCRIPTOR_SIDE = 4
_NAMES_A_QUERY = 500
# A gallery asks for dozens of thumbnails at once, and only JPEG can be decoded small.
_THUMBNAIL_AHEAD_PIXELS = 4_000_000


@dataclass(frozen=True)
class PreparedImage:
    """An image whose files are stored, and which has no row yet. The fields are its columns."""

    name: str
    sha256: str
    media_type: str
    size_bytes: int
    frame: int | None
    view_key: str
    view_type: str
    width: int
    height: int
    orientation: int
    group: str | None
    descriptor: bytes
    deep: bool = False
    needs: DisplayWindow | None = None
    """No column: what its sequence's window must cover."""
    study_group: str | None = None
    """No column: what `group` is to be if the DICOM patient id behind it turns out to name nobody."""
    membership: Membership | None = None
    """No column."""


@dataclass(frozen=True)
class Registered:
    image: Image
    """In a conflict, the image that already has the name."""
    outcome: Outcome

    @property
    def problem(self) -> str | None:
        if self.outcome != "conflict":
            return None
        return (
            f"The project already has a different image named {self.image.name!r}: rename the file, or"
            " delete that image first."
        )


def prepare(
    context: Context,
    name: str,
    data: bytes,
    group: str | None = None,
    frame_step: int = DEFAULT_FRAME_STEP,
    on_frame: Callable[[], None] = lambda: None,
) -> list[PreparedImage]:
    """Decode and store a file. Safe in threads; call it outside a transaction.

    Frames of a video or a stack are named like `clip.mp4/000030.jpg`. Unless `group` is given, they form a
    group, and so do a patient's DICOM files. Raises BadInput or TooLarge, and then keeps nothing.
    Nor does it if `on_frame` raises to stop it.
    """
    name = clean_name(name)
    check_file_size(len(data), context.settings.max_file_bytes)
    sha256 = hashlib.sha256(data).hexdigest()
    is_new = not context.storage.exists(files.original_key(sha256))
    prepared: list[PreparedImage] = []
    limit = context.settings.max_image_pixels
    frames = with_slices(data, decode_frames(data, limit, frame_step, reduce_to=_DESCRIPTOR_SIDE))
    try:
        for frame, place in frames:
            on_frame()
            if is_new and not prepared:
                context.storage.put(files.arrival_key(sha256), b"", durable=False)
            view_key, view_type = _store_view(context.storage, sha256, frame)
            prepared.append(
                PreparedImage(
                    name=name if frame.index is None else frame_name(name, frame.index, view_type),
                    sha256=sha256,
                    media_type=frame.media_type,
                    size_bytes=len(data),
                    frame=frame.index,
                    view_key=view_key,
                    view_type=view_type,
                    width=frame.size[0],
                    height=frame.size[1],
                    orientation=frame.orientation,
                    group=group or frame.group or (None if frame.index is None else f"frames-{sha256[:12]}"),
                    descriptor=_describe(frame.picture),
                    deep=frame.depth is not None,
                    needs=frame.depth.needs if frame.depth else None,
                    study_group=None if group else frame.study_group,
                    membership=of_frame(name, sha256, frame.media_type, frame.index, place, frame.sequence),
                )
            )
            del frame  # Its room goes to another file as soon as the next is asked for.
    except BaseException:
        discard_unregistered(context, prepared)
        raise
    finally:
        frames.close()
    if is_new:
        context.storage.put(files.original_key(sha256), data)
    return prepared


def check_file_size(size_bytes: int, limit: int) -> None:
    if size_bytes > limit:
        raise TooLarge(f"The file is over the limit of {limit / MEGABYTE:g} MB: split it or scale it down.")


def register(
    context: Context, session: Session, project_id: int, prepared: Sequence[PreparedImage]
) -> list[Registered]:
    """Add the rows, in the caller's write transaction. The results are in the same order."""
    lock(session, f"image names {project_id}")
    files.hold_image_files(session)
    named = _images_named(session, project_id, list({name for image in prepared for name in _claims(image)}))
    results = []
    for image in prepared:
        holders = [named[name] for name in _claims(image) if name in named]
        if rival := next((holder for holder in holders if holder.sha256 != image.sha256), None):
            results.append(Registered(rival, "conflict"))
        elif image.name in named:
            results.append(Registered(named[image.name], "existing"))
        else:
            columns = {name: value for name, value in vars(image).items() if name in Image.__table__.c}
            named[image.name] = new_image(project_id=project_id, **columns)
            results.append(Registered(named[image.name], "added"))
    added = [result.image for result in results if result.outcome == "added"]
    needed = {key for image in added for key in (image.view_key, files.original_key(image.sha256))}
    if not all(map(context.storage.exists, needed)):
        raise Busy("An image with the same content was being erased at that moment: try again.")
    session.add_all(added)
    session.flush()
    newcomers = [
        Newcomer(result.image, image.membership, image.needs)
        for image, result in zip(prepared, results, strict=True)
        if image.membership and _joins(result, image.membership)
    ]
    join(session, project_id, newcomers)
    deep = (
        (result.image, image.needs)
        for image, result in zip(prepared, results, strict=True)
        if image.needs and result.outcome == "added"
    )
    cover_frames(session, deep)
    after_commit(session, lambda: _note_arrived(context.storage, {image.sha256 for image in added}))
    return results


def _joins(result: Registered, membership: Membership) -> bool:
    """Importing a folder again as a sequence makes one of the images that are there."""
    is_loose = result.outcome == "existing" and result.image.sequence_id is None
    return result.outcome == "added" or (is_loose and membership.of.kind == "folder")


def _note_arrived(storage: Storage, sha256s: Iterable[str]) -> None:
    with suppress(Busy):  # The rows are there, and the sweep removes a note that is left.
        for sha256 in sha256s:
            storage.delete(files.arrival_key(sha256))


def discard_unregistered(context: Context, prepared: Iterable[PreparedImage]) -> None:
    """Delete the files of images that got no row. Call it once no other of the caller's images awaits one."""
    with suppress(Busy):  # An outage here would hide the outcome that the caller is waiting for.
        files.discard_unused(context, {image.sha256 for image in prepared})


def _claims(image: PreparedImage) -> list[str]:
    """The names that other bytes must not hold. A longer video may not add its tail to its namesake."""
    if image.frame is None:
        return [image.name]
    file_name = posixpath.dirname(image.name)
    return [image.name, *(frame_name(file_name, 0, view_type) for view_type in files.SUFFIXES)]


def frame_name(file_name: str, index: int, view_type: str) -> str:
    return f"{file_name}/{index:06}{files.SUFFIXES[view_type]}"


def _images_named(session: Session, project_id: int, names: list[str]) -> dict[str, Image]:
    live = select(Image).where(live_in(project_id))
    return {
        image.name: image
        for start in range(0, len(names), _NAMES_A_QUERY)
        for image in session.scalars(live.where(Image.name.in_(names[start : start + _NAMES_A_QUERY])))
    }


def _store_view(storage: Storage, sha256: str, frame: Frame) -> tuple[str, str]:
    """Returns the view's key and media type."""
    if frame.is_original:
        key, media_type = files.original_key(sha256), frame.media_type
    else:
        is_turned = frame.media_type == DICOM_TYPE and frame.orientation > 1
        key = files.made_view_key(sha256, frame.index, turned_slice=is_turned)
        media_type = files.JPEG if frame.lossy else files.PNG
        if not storage.exists(key):
            storage.put(key, files.encode_view(frame.picture, media_type))
        if frame.depth and not storage.exists(files.values_key(key)):
            storage.put(files.values_key(key), pack_values(frame))
    if media_type == files.PNG and frame.size[0] * frame.size[1] > _THUMBNAIL_AHEAD_PIXELS:
        storage.put(files.thumbnail_key(key), files.make_thumbnail(frame.picture), durable=False)
    return key, media_type


def _describe(picture: PIL.Image.Image) -> bytes:
    """The mean colours of a 4 x 4 grid, by which the queue picks varied images."""
    with refusing_damage("image"):
        grid = picture.resize((_DESCRIPTOR_SIDE, _DESCRIPTOR_SIDE), PIL.Image.Resampling.BOX, reducing_gap=4)
    return grid.convert("RGB").tobytes()
