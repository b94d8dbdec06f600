"""Versions and slots: listing, adding, promoting, rolling back and pruning."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import get_args

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from fewmask_ml.backbones import STOCK_NAME
from fewmask_ml.catalogue import EXPORTS_TO_ONNX, SLOTS, Slot
from fewmask_server.database import after_commit, lock, now
from fewmask_server.errors import BadInput, Conflict, NotFound
from fewmask_server.learning.state import note_choice
from fewmask_server.models.files import VersionFiles
from fewmask_server.models.schemas import Live, Models, Pruned, PruneRequest, SlotScore, Version
from fewmask_server.models.tables import ImageScoreRow, SlotChange, VersionRow
from fewmask_server.projects.classes import class_map
from fewmask_server.storage import Storage

STOCK_SLOTS: tuple[Slot, ...] = ("box", "click")
ALL_SLOTS: tuple[Slot, ...] = get_args(Slot)


def lock_models(session: Session, project_id: int) -> None:
    lock(session, f"models of {project_id}")


def versions(session: Session, project_id: int) -> Sequence[VersionRow]:
    """Newest first."""
    query = select(VersionRow).where(VersionRow.project_id == project_id, VersionRow.pruned_at.is_(None))
    return session.scalars(query.order_by(VersionRow.id.desc())).all()


def find_version(session: Session, project_id: int, name: str) -> VersionRow:
    """By its name, or by a method's name for its newest version. A learnt one only where none was trained."""
    rows = sorted(versions(session, project_id), key=lambda row: row.learnt)
    for row in rows:
        if name in (row.name, row.method):
            return row
    known = ", ".join([STOCK_NAME, *(row.name for row in rows[:10])])
    raise NotFound(f"This project has no model {name[:50]!r}. Train one, or choose from: {known}.")


def live_versions(session: Session, project_id: int, *, rolled_back: bool = False) -> dict[Slot, VersionRow]:
    """The live version of each slot that has one, or the one that a roll back would make live."""
    tops = (
        select(func.max(SlotChange.id)).where(SlotChange.project_id == project_id).group_by(SlotChange.slot)
    )
    if rolled_back:
        tops = tops.where(SlotChange.id.not_in(tops.correlate(None)))
    query = select(SlotChange.slot, VersionRow).join(VersionRow).where(SlotChange.id.in_(tops))
    return {row.slot: row.VersionRow for row in session.execute(query)}


def describe(session: Session, project_id: int, rows: Iterable[VersionRow] | None = None) -> Models:
    live = _answering(live_versions(session, project_id))
    classes = class_map(session, project_id)
    described = [
        Version(
            name=row.name,
            method=row.method,
            created_at=row.created_at,
            job_id=row.job_id,
            uploaded=row.uploaded,
            learnt=row.learnt,
            pinned=row.pinned,
            unchecked=row.unchecked or row.uploaded,
            slots=list(SLOTS[row.method]),
            live_slots=[slot for slot in ALL_SLOTS if getattr(live, slot) == row.name],
            class_ids=row.present_classes(classes),
            masks=row.masks,
            masked_images=row.masked_images,
            weak_labels=row.weak_labels,
            size_bytes=row.size_bytes,
            window=row.windows.project,
            onnx=row.method in EXPORTS_TO_ONNX,
            settings=row.info["settings"],
            training=row.info["training"],
            scores=[] if row.uploaded else scores,
            scores_elsewhere=scores if row.uploaded else [],
        )
        for row in (versions(session, project_id) if rows is None else rows)
        for scores in [[SlotScore.model_validate(score) for score in row.scores]]
    ]
    previous = _answering(live_versions(session, project_id, rolled_back=True))
    return Models(versions=described, live=live, previous=previous)


def _answering(by_slot: dict[Slot, VersionRow]) -> Live:
    names = {slot: version.name for slot, version in by_slot.items()}
    return Live(
        box=names.get("box", STOCK_NAME),
        click=names.get("click", STOCK_NAME),
        automatic=names.get("automatic"),
    )


def add_version(session: Session, row: VersionRow) -> None:
    """Gives it the next number. Its files must be stored already."""
    lock_models(session, row.project_id)
    series = select(func.max(VersionRow.number)).filter_by(project_id=row.project_id, learnt=bool(row.learnt))
    highest = session.scalar(series)
    row.number = (highest or 0) + 1
    session.add(row)
    session.flush()


def promote(session: Session, project_id: int, name: str, slots: Sequence[Slot] | None) -> None:
    lock_models(session, project_id)
    version = None if name == STOCK_NAME else find_version(session, project_id, name)
    able = SLOTS[version.method] if version else STOCK_SLOTS
    if unable := set(slots or ()) - set(able):
        raise BadInput(f"{name} cannot answer in the {min(unable)} slot. Choose from: {', '.join(able)}.")
    live = live_versions(session, project_id)
    chosen = [slot for slot in able if slots is None or slot in slots]
    for slot in chosen:
        if live.get(slot) is not version:
            session.add(SlotChange(project_id=project_id, slot=slot, version_id=version and version.id))
    if version:
        version.pinned = True
    note_choice(session, project_id, chosen)
    session.flush()


def roll_back(
    session: Session, project_id: int, slots: Sequence[Slot] | None, name: str | None = None
) -> None:
    """Gives each slot back to its previous model. With no slots named, it undoes the latest change."""
    lock_models(session, project_id)
    changes = select(SlotChange).where(SlotChange.project_id == project_id).order_by(SlotChange.id)
    tops = {change.slot: change for change in session.scalars(changes)}
    if name:
        undone = [change for slot in set(slots or ()) for change in _since(session, project_id, slot, name)]
        if not undone:
            raise Conflict(f"{name} has been rolled back or erased already. Look at what is live now.")
    elif slots is None:
        latest = max(tops.values(), key=lambda change: change.id, default=None)
        undone = [change for change in tops.values() if latest and change.version_id == latest.version_id]
    else:
        undone = [change for slot, change in tops.items() if slot in slots]
    if not undone:
        raise Conflict("No version has gone live there, so there is nothing to roll back.")
    for change in undone:
        session.delete(change)
    note_choice(session, project_id, (change.slot for change in undone))
    session.flush()


def _since(session: Session, project_id: int, slot: Slot, name: str) -> Sequence[SlotChange]:
    """The change that last made a version live in the slot, and those after it."""
    query = select(SlotChange, VersionRow).outerjoin(VersionRow).order_by(SlotChange.id)
    rows = session.execute(query.where(SlotChange.project_id == project_id, SlotChange.slot == slot)).all()
    made_live = {place: row.VersionRow for place, row in enumerate(rows) if row.VersionRow}
    start = max((place for place, version in made_live.items() if version.name == name), default=None)
    if start is None and (learnt := re.fullmatch(r"learnt-([0-9]+)", name)):
        # It was dropped for later ones, which went on from it.
        heirs = (place for place, each in made_live.items() if each.learnt and each.number > int(learnt[1]))
        start = min(heirs, default=None)
    return [] if start is None else [row.SlotChange for row in rows[start:]]


def delete_version(session: Session, storage: Storage, project_id: int, name: str) -> None:
    lock_models(session, project_id)
    version = find_version(session, project_id, name)
    if version in live_versions(session, project_id).values():
        raise Conflict(f"{version.name} is live. Promote another version or roll back, then delete it.")
    _remove(session, storage, version)


def prune(session: Session, storage: Storage, project_id: int, request: PruneRequest) -> Pruned:
    """Removes all but the live versions and the `keep` newest of each method. Learnt ones count apart."""
    lock_models(session, project_id)
    live, pruned = live_versions(session, project_id).values(), Pruned(names=[], freed_bytes=0)
    passed: Counter[tuple[str, bool]] = Counter()
    for version in versions(session, project_id):
        series = version.method, version.learnt
        passed[series] += 1
        if passed[series] > request.keep and version not in live:
            if not request.dry_run:
                _remove(session, storage, version)
            pruned.names.append(version.name)
            pruned.freed_bytes += version.size_bytes
    return pruned


def drop_superseded(session: Session, storage: Storage, project_id: int) -> None:
    """Of the learnt versions, only the live ones, those before them and the pinned ones stay."""
    lock_models(session, project_id)
    kept = {
        row.id
        for back in (False, True)
        for row in live_versions(session, project_id, rolled_back=back).values()
    }
    learnt = [row for row in versions(session, project_id) if row.learnt]
    # The newest row stays in any case, so that its number is not used again.
    for version in learnt[1:]:
        if version.id not in kept and not version.pinned:
            _remove(session, storage, version)
            session.delete(version)


def _remove(session: Session, storage: Storage, version: VersionRow) -> None:
    version.pruned_at = now()
    session.execute(delete(SlotChange).where(SlotChange.version_id == version.id))
    scores = delete(ImageScoreRow).where(ImageScoreRow.project_id == version.project_id)
    session.execute(scores.where(ImageScoreRow.model == version.name))
    after_commit(session, partial(storage.delete_folder, VersionFiles.of(version).folder))
