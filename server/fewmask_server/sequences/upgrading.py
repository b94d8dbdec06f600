"""Puts frames that were stored before there were sequences into theirs.

A migration cannot, since a series' order is only in its files. So it lists them as unplaced, and that list
comes back with an old backup too. Those in the trash wait until they are restored.
"""

import logging
import math
import posixpath
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec

from sqlalchemy import delete, select

from fewmask_server.context import Context
from fewmask_server.database import lock
from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.images import files
from fewmask_server.images.frames import DICOM_TYPE
from fewmask_server.images.ingest import frame_name
from fewmask_server.images.slices import Slice
from fewmask_server.images.tables import Image
from fewmask_server.sequences.joining import Newcomer, join
from fewmask_server.sequences.membership import Membership, of_frame
from fewmask_server.sequences.tables import Unplaced

logger = logging.getLogger(__name__)

_BATCH = 300
_WAITING = select(Image).where(Image.id.in_(select(Unplaced.image_id)), Image.deleted_at.is_(None))


def place_stored_frames(context: Context, seconds: float = math.inf) -> None:
    """Works for about `seconds`, and leaves the rest to the next call. Several processes may call it."""
    deadline = time.monotonic() + seconds
    waiting = _WAITING if find_spec("pydicom") else _WAITING.where(Image.media_type != DICOM_TYPE)
    while time.monotonic() < deadline:
        with context.database.read() as session:
            batch = session.scalars(waiting.order_by(Image.id).limit(_BATCH)).all()
        if not batch:
            return
        _place(context, batch)


def _place(context: Context, batch: Sequence[Image]) -> None:
    dicom_files = {image.sha256 for image in batch if image.media_type == DICOM_TYPE}
    slices = {sha256: _slices(context, sha256) for sha256 in dicom_files}
    projects = defaultdict(list)
    for image in batch:
        projects[image.project_id].append(image.id)
    for project_id, image_ids in projects.items():
        with context.database.write() as session:
            lock(session, f"image names {project_id}")
            images = session.scalars(_WAITING.where(Image.id.in_(image_ids)).order_by(Image.id)).all()
            found = ((image, _membership(image, slices.get(image.sha256, {}))) for image in images)
            join(session, project_id, [Newcomer(image, its) for image, its in found if its])
            session.execute(delete(Unplaced).where(Unplaced.image_id.in_(image.id for image in images)))


def _membership(image: Image, slices: dict[int, Slice | None]) -> Membership | None:
    file_name = image.name if image.frame is None else posixpath.dirname(image.name)
    # A frame that came back from the trash under another name is a second copy.
    is_copy = image.frame is not None and image.name != frame_name(file_name, image.frame, image.view_type)
    if is_copy or image.sequence_id:
        return None
    return of_frame(file_name, image.sha256, image.media_type, image.frame, slices.get(image.frame or 0))


def _slices(context: Context, sha256: str) -> dict[int, Slice | None]:
    """Not turned upright, because labels lie on the views as they are."""
    from fewmask_server.images.dicom_series import read_slices

    try:
        return dict(enumerate(read_slices(context.storage.get(files.original_key(sha256)), upright=False)))
    except (BadInput, TooLarge, FileNotFoundError):
        logger.warning("The stored file %s could not be read, so its images join no series.", sha256)
        return {}
