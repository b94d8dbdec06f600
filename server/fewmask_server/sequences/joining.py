"""Puts new images into their sequences."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from fewmask_server.images.frames import Frame, SequenceOf
from fewmask_server.images.tables import Image
from fewmask_server.sequences.tables import Sequence


@dataclass(frozen=True)
class Membership:
    """Which sequence an image belongs in."""

    key: str
    name: str
    of: SequenceOf


def membership(file_name: str, sha256: str, frame: Frame) -> Membership | None:
    if frame.sequence is None and frame.index is None:
        return None
    of = frame.sequence or SequenceOf("video" if frame.media_type.startswith("video/") else "stack")
    return Membership(hashlib.sha256(f"{sha256}/{file_name}".encode()).hexdigest(), file_name, of)


def join(session: Session, project_id: int, arrivals: Iterable[tuple[Image, Membership]]) -> None:
    """The images have rows, and the caller holds the lock on the project's names."""
    members = defaultdict(list)
    for image, its in arrivals:
        members[its].append(image)
    for its, images in members.items():
        sequence = _live_or_new(session, project_id, its)
        sequence.first_image_id = sequence.first_image_id or images[0].id
        for image in images:
            image.sequence_id, image.position = sequence.id, image.frame or 0
        session.flush()
        if its.of.kind == "video":
            frames = select(Image.id, Image.position).where(Image.sequence_id == sequence.id)
            rows = enumerate(session.execute(frames.order_by(Image.frame)))
            if moved := [{"id": row.id, "position": rank} for rank, row in rows if row.position != rank]:
                session.execute(update(Image), moved)


def _live_or_new(session: Session, project_id: int, its: Membership) -> Sequence:
    is_live = select(Image.id).where(Image.sequence_id == Sequence.id, Image.deleted_at.is_(None)).exists()
    found = select(Sequence).where(Sequence.project_id == project_id, Sequence.key == its.key, is_live)
    if (sequence := session.scalar(found.limit(1))) is None:
        affine = [list(row) for row in its.of.affine] if its.of.affine else None
        sequence = Sequence(
            project_id=project_id, name=its.name, kind=its.of.kind, key=its.key, affine=affine
        )
        session.add(sequence)
        session.flush()
    return sequence
