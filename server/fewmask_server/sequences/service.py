"""Finding a sequence on behalf of a person, and describing it."""

import math
from typing import Any

from sqlalchemy import ColumnElement, Row, select
from sqlalchemy.orm import Session

from fewmask_server.errors import NotFound
from fewmask_server.images import files
from fewmask_server.images.tables import WINDOW_COLUMNS, Image, windows_of
from fewmask_server.sequences.schemas import Frames, FrameState, SequenceDetail
from fewmask_server.sequences.tables import Sequence
from fewmask_server.users.access import MISSING_OR_HIDDEN, Caller, Role, require_role


def frames_of(sequence_id: int) -> ColumnElement[bool]:
    """Its images that are not in the trash."""
    return (Image.sequence_id == sequence_id) & Image.deleted_at.is_(None)


def find_sequence(session: Session, user: Caller, sequence_id: int, needed: Role) -> tuple[Sequence, Role]:
    """A live sequence and the user's role in its project, if that role covers `needed`."""
    sequence = session.get(Sequence, sequence_id)
    if sequence is None:
        raise NotFound(MISSING_OR_HIDDEN)
    role = require_role(session, user, sequence.project_id, needed)
    if session.scalar(select(Image.id).where(frames_of(sequence_id)).limit(1)) is None:
        raise NotFound("This sequence was deleted: an admin can restore it from the project's trash.")
    return sequence, role


def spacing_of(sequence: Sequence) -> tuple[float, float, float] | None:
    if sequence.affine is None:
        return None
    x, y, z = (math.hypot(*(row[axis] for row in sequence.affine[:3])) for axis in range(3))
    return x, y, z


def describe(session: Session, sequence: Sequence) -> SequenceDetail:
    frames = select(
        Image.id,
        Image.position,
        Image.view_key,
        *WINDOW_COLUMNS,
        Image.complete,
        Image.overlay_version,
        Image.suggested_count,
        (Image.mask_count + Image.weak_count).label("labelled_count"),
    )
    rows = session.connection().execute(frames.where(frames_of(sequence.id)).order_by(Image.position)).all()
    return SequenceDetail(
        id=sequence.id,
        project_id=sequence.project_id,
        name=sequence.name,
        kind=sequence.kind,
        spacing=spacing_of(sequence),
        notice=sequence.notice,
        frames=Frames(
            image_ids=[row.id for row in rows],
            positions=[row.position for row in rows],
            view_urls=[files.view_url(row.id, row.view_key, windows_of(row).shown) for row in rows],
            states=[_state(row) for row in rows],
            complete=[row.complete for row in rows],
            overlay_versions=[row.overlay_version for row in rows],
        ),
    )


def _state(row: Row[*tuple[Any, ...]]) -> FrameState:
    if row.suggested_count:
        return "suggested"
    return "confirmed" if row.labelled_count or row.complete else "empty"
