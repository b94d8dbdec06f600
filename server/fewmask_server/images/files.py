"""Where an image's original, view, values and thumbnails are kept."""

import hashlib
import re
import time
from collections import deque
from collections.abc import Iterable
from datetime import timedelta
from io import BytesIO

import PIL.Image
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from fewmask_server.context import Context
from fewmask_server.database import lock, now
from fewmask_server.images.frames import reduced, refusing_damage
from fewmask_server.images.tables import Image
from fewmask_server.storage import Storage, image_folder
from fewmask_server.windows.schemas import DisplayWindow

THUMBNAIL_SIDE = 384
JPEG, PNG = "image/jpeg", "image/png"
SUFFIXES = {JPEG: ".jpg", PNG: ".png"}
# Goes up when some file gets other views, so that a new image never takes a view made by older rules.
_EDITION = ".2"
_ARRIVING = "arriving"
_LONGEST_ARRIVAL = timedelta(days=1)
# A transaction for each file would wait for the disk each time, and one for all would hold up saves.
_ERASING_TURN_SECONDS = 0.02
_ANY_WITH_CONTENT = select(Image.id).where(Image.sha256 == bindparam("sha256")).limit(1)


def original_key(sha256: str) -> str:
    return f"{image_folder(sha256)}/original"


def made_view_key(sha256: str, frame: int | None, *, turned_slice: bool = False) -> str:
    """An older image of the same DICOM file may have its view unturned, with labels on it."""
    return f"{image_folder(sha256)}/view-{frame or 0}{'-turned' * turned_slice}{_EDITION}"


def is_of_this_edition(view_key: str) -> bool:
    return view_key.endswith(_EDITION)


def arrival_key(sha256: str) -> str:
    """An empty file that exists from before a content's first file is stored until it has a row."""
    return f"{_ARRIVING}/{sha256}"


def sibling_view_key(view_key: str, frame: int | None) -> str:
    """Of another frame of the same file, in the same edition."""
    return re.sub(r"(?<=/view-)\d+", str(frame or 0), view_key)


def values_key(view_key: str) -> str:
    return f"{view_key}-values"


def thumbnail_key(view_key: str, window: DisplayWindow | None = None) -> str:
    return f"{view_key}-thumbnail" + (f"-{view_version(view_key, window)}" if window else "")


def view_version(view_key: str, window: DisplayWindow | None = None) -> str:
    """Names a view's pixels. An id does not: another data folder on the same port uses it again."""
    return hashlib.sha256((view_key + (window.model_dump_json() if window else "")).encode()).hexdigest()[:16]


def view_url(image_id: int, view_key: str, window: DisplayWindow | None = None) -> str:
    return f"/api/images/{image_id}/view?v={view_version(view_key, window)}"


def thumbnail_url(image_id: int, view_key: str, window: DisplayWindow | None = None) -> str:
    return f"/api/images/{image_id}/thumbnail?v={view_version(view_key, window)}"


def values_url(image_id: int, view_key: str) -> str:
    return f"/api/images/{image_id}/values?v={view_version(view_key)}"


def open_view(storage: Storage, view_key: str) -> PIL.Image.Image:
    """As it was stored, which for a deep image is in its own window: read pixels through `sources`."""
    return PIL.Image.open(BytesIO(storage.get(view_key)))


def encode_view(picture: PIL.Image.Image, media_type: str) -> bytes:
    if media_type == JPEG:
        return _encoded(picture, "JPEG", quality=95, subsampling="4:4:4")
    return _encoded(picture, "PNG", compress_level=1)


def make_thumbnail(picture: PIL.Image.Image) -> bytes:
    return _encoded(reduced(picture, THUMBNAIL_SIDE), "JPEG", quality=82)


def _encoded(picture: PIL.Image.Image, kind: str, **options: int | str) -> bytes:
    encoded = BytesIO()
    # Pillow would copy these from the source. Its decoders need `picture.info`, so that cannot be cleared.
    with refusing_damage("image"):
        picture.save(encoded, kind, comment=b"", icc_profile=None, transparency=None, **options)
    return encoded.getvalue()


def hold_image_files(session: Session, *, to_erase: bool = False) -> None:
    """Keeps erasing and adding apart: files seen to exist after this call outlast the transaction."""
    lock(session, "image files", shared=not to_erase)


def discard_unused(context: Context, sha256s: Iterable[str]) -> None:
    """Delete the files of contents that no image has, in any project or its trash."""
    waiting = deque(sha256s)
    while waiting:
        settled: list[str] = []
        with context.database.write() as session:
            hold_image_files(session, to_erase=True)
            deadline = time.monotonic() + _ERASING_TURN_SECONDS
            while waiting and (not settled or time.monotonic() < deadline):
                settled.append(sha256 := waiting.popleft())
                if session.connection().scalar(_ANY_WITH_CONTENT, {"sha256": sha256}) is None:
                    context.storage.delete_folder(image_folder(sha256))
        for sha256 in settled:
            context.storage.delete(arrival_key(sha256))


def discard_abandoned(context: Context) -> None:
    """Delete what a process stored before it was killed, and never gave a row.

    Deleting every file that has no row would empty the store of a server started on the wrong database.
    """
    stale = context.storage.keys(_ARRIVING, older_than=now() - _LONGEST_ARRIVAL)
    discard_unused(context, [key.removeprefix(f"{_ARRIVING}/") for key in stale])
