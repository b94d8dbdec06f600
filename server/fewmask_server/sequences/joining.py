"""Puts images into their sequences. Callers hold the lock on the project's names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from itertools import count, groupby
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, delete, func, insert, select, update
from sqlalchemy.orm import Session, aliased

from fewmask_server.annotations.batches import in_batches
from fewmask_server.images.depth import covering
from fewmask_server.images.frames import SequenceOf
from fewmask_server.images.names import natural_key
from fewmask_server.images.rows import first_variety
from fewmask_server.images.slices import Plane, Slice
from fewmask_server.images.tables import Image
from fewmask_server.sequences.membership import Membership, numbered
from fewmask_server.sequences.progress import IS_LIVE
from fewmask_server.sequences.series import Member, arrange
from fewmask_server.sequences.tables import Sequence, SliceRow
from fewmask_server.windows.schemas import DisplayWindow

_IDS_A_QUERY = 5000
_FRAMES = select(Image.id, Image.name, Image.frame, Image.sequence_id, Image.position)

_Frame = Image | Row[*tuple[Any, ...]]


class Newcomer(NamedTuple):
    image: Image
    """Flushed, and in no sequence."""
    membership: Membership
    needs: DisplayWindow | None = None


def join(session: Session, project_id: int, newcomers: Iterable[Newcomer]) -> None:
    together = defaultdict(list)
    for newcomer in newcomers:
        together[newcomer.membership.key].append(newcomer)
    for key, its in together.items():
        if its[0].membership.place is None:
            _extend(session, _live_or_new(session, project_id, its[0]), [each.image for each in its])
            continue
        series = f"{project_id}/{key}"
        rows = [
            {"image_id": each.image.id, "key": series, "place": each.membership.place, "needs": each.needs}
            for each in its
        ]
        session.connection().execute(insert(SliceRow), rows)
        _arrange_series(session, project_id, series)


def rejoin(session: Session, project_id: int, image_ids: Collection[int]) -> None:
    """For images that are back from the trash. One whose place was filled meanwhile becomes loose.

    Of several that come back to one place, the newest takes it.
    """
    for series in set(session.scalars(select(SliceRow.key).where(SliceRow.image_id.in_(image_ids)))):
        _arrange_series(session, project_id, series)
    other = aliased(Image)
    twin = select(other.id).where(
        other.sequence_id == Image.sequence_id,
        other.position == Image.position,
        other.id.not_in(image_ids) | (other.id > Image.id),
        other.deleted_at.is_(None),
    )
    displaced = update(Image).where(Image.id.in_(image_ids), twin.exists())
    session.connection().execute(displaced.values(sequence_id=None, position=None))


def forget_empty(session: Session, sequence_ids: Iterable[int | None]) -> None:
    """A sequence's name goes with its last frame."""
    has_frames = select(Image.id).where(Image.sequence_id == Sequence.id).exists()
    session.execute(delete(Sequence).where(Sequence.id.in_(set(filter(None, sequence_ids))), ~has_frames))


def _live_or_new(session: Session, project_id: int, first: Newcomer) -> Sequence:
    its = first.membership
    found = select(Sequence).where(Sequence.project_id == project_id, Sequence.key == its.key, IS_LIVE)
    sequence = session.scalar(found.limit(1))
    return sequence or _add(session, project_id, its.key, its.name, its.of, first.image.id)


def _add(session: Session, project_id: int, key: str, name: str, of: SequenceOf, first_id: int) -> Sequence:
    names = select(Sequence.name).where(Sequence.project_id == project_id)
    if session.scalar(names.where(Sequence.name == name, IS_LIVE).limit(1)):
        taken = set(session.scalars(names.where(Sequence.name.startswith(name, autoescape=True))))
        name = next(each for number in count(2) if (each := numbered(name, number)) not in taken)
    sequence = Sequence(project_id=project_id, key=key, name=name, first_image_id=first_id)
    _shape(sequence, of)
    session.add(sequence)
    session.flush()
    return sequence


def _shape(sequence: Sequence, of: SequenceOf) -> None:
    sequence.kind, sequence.affine = of.kind, [list(row) for row in of.affine] if of.affine else None


def _extend(session: Session, sequence: Sequence, newcomers: list[Image]) -> None:
    """A video's frames may have been taken at any step, and a folder's come in any order."""
    if sequence.kind not in ("video", "folder"):
        _seat(session, sequence, [(image, image.frame or 0) for image in newcomers])
        return

    def order(frame: _Frame) -> Any:
        return frame.frame if sequence.kind == "video" else natural_key(frame.name)

    stored = _FRAMES.where(Image.sequence_id == sequence.id)
    last = session.execute(stored.order_by(Image.position.desc()).limit(1)).first()
    frames, start = list[_Frame](newcomers), 0
    if last and order(last) < min(map(order, newcomers)):
        start = last.position + 1
    elif last:
        frames += session.execute(stored)
    places = enumerate(groupby(sorted(frames, key=order), order), start)
    _seat(session, sequence, [(frame, position) for position, (_, twins) in places for frame in twins])


def _arrange_series(session: Session, project_id: int, series: str) -> None:
    """Each volume stays the sequence that most of its slices are in already."""
    slices = _FRAMES.add_columns(SliceRow.place).join(SliceRow).where(SliceRow.key == series)
    # A save locks its frame and then the sequence. The other order here would deadlock with it.
    held = slices.where(Image.deleted_at.is_(None)).with_for_update(of=Image, key_share=True)
    rows = {row.name: row for row in session.execute(held.order_by(Image.id))}
    claimed: set[int] = set()
    for volume in arrange([Member(name, _stored_slice(row.place)) for name, row in rows.items()]):
        frames = [(rows[name], position) for name, position in volume.positions.items()]
        homes = Counter(row.sequence_id for row, _ in frames if row.sequence_id not in (None, *claimed))
        first_id = min(row.id for row, _ in frames)
        if len(frames) == 1:
            if frames[0][0].sequence_id:
                session.execute(update(Image), [{"id": first_id, "sequence_id": None, "position": None}])
            continue
        if homes:
            sequence = session.get_one(Sequence, homes.most_common(1)[0][0])
        else:
            sequence = _add(session, project_id, series, volume.name, volume.of, first_id)
            sequence.automatic_window = _window_for(session, [row.id for row, _ in frames])
        claimed.add(sequence.id)
        _shape(sequence, volume.of)
        sequence.notice, sequence.first_image_id = volume.notice, first_id
        _seat(session, sequence, frames)
    session.flush()
    forget_empty(session, {row.sequence_id for row in rows.values()} - claimed)


def _stored_slice(place: list[Any]) -> Slice:
    stored = Slice(*place)
    plane = stored.plane and Plane(*map(tuple, stored.plane))
    return stored._replace(size=(stored.size[0], stored.size[1]), plane=plane)


def _window_for(session: Session, image_ids: list[int]) -> DisplayWindow | None:
    """A series' first slices came alone. Those from before there were windows keep their views."""
    needs = [
        window
        for some in _in_queries(image_ids)
        for window in session.scalars(select(SliceRow.needs).where(SliceRow.image_id.in_(some)))
    ]
    return reduce(covering, filter(None, needs)) if all(needs) else None


def _seat(session: Session, sequence: Sequence, frames: Collection[tuple[_Frame, int]]) -> None:
    """Newcomers take the sequence's side of the split, its place in the queue and its assignee."""
    newcomers = sorted(frame.id for frame, _ in frames if frame.sequence_id != sequence.id)
    resident = select(Image.id).where(Image.sequence_id == sequence.id).order_by(Image.position).limit(1)
    resident_id = session.scalar(resident)
    # In the order of their ids, in which whoever accepts or finishes many frames locks them.
    moves: list[Mapping[str, int]] = [
        {"id": frame.id, "sequence_id": sequence.id, "position": position}
        for frame, position in sorted(frames, key=lambda each: each[0].id)
        if (frame.sequence_id, frame.position) != (sequence.id, position)
    ]
    if moves:
        session.execute(update(Image), moves)
    if not newcomers:
        return
    columns = select(Image.group, Image.held_out, Image.assignee_id)
    model = session.execute(columns.where(Image.id == (resident_id or newcomers[0]))).one()
    variety = first_variety(sequence.key)
    shared: dict[str, ColumnElement[Any] | object] = {
        "group": model.group,
        "held_out": model.held_out,
        "variety": variety,
        "priority": func.coalesce(-Image.doubt, variety),
    }
    if resident_id and model.assignee_id:
        shared["assignee_id"] = func.coalesce(Image.assignee_id, model.assignee_id)
    for some in _in_queries(newcomers):
        session.connection().execute(update(Image).where(Image.id.in_(some)).values(shared))


def _in_queries(ids: Iterable[int]) -> Iterable[list[int]]:
    return in_batches(ids, lambda _: 0, _IDS_A_QUERY)
