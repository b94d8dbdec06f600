"""The "varied first" order: a few images that between them look like all the rest."""

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, case, func, select, text, update
from sqlalchemy.orm import Session

from fewmask_server.database import Database
from fewmask_server.gallery.rows import in_project
from fewmask_server.images.tables import MASKED, TO_LABEL, Image
from fewmask_server.projects.tables import Project

_PICKS = 48
# The rest keep their order by hash, which is a random sample and so is varied too.
_CANDIDATES = 600

# Else the candidates would be the frames of one clip.
_STANDS_FOR_ITS_ITEM = func.coalesce(Image.position, 0) == 0

_UNRANKED = select(
    Project.ranked_through,
    select(Image.id)
    .where(in_project(Image.project_id, bindparam("project")))
    .order_by(Image.project_id.desc(), Image.id.desc())
    .limit(1)
    .scalar_subquery(),
).where(Project.id == bindparam("project"))


def pick_varied(candidates: NDArray[np.float32], known: NDArray[np.float32], count: int) -> list[int]:
    """Row numbers, best first. Each pick most shortens the candidates' distances to a picked or known row.

    Taking the farthest row instead would start with the blank and broken frames.
    """
    between = _distances(candidates, candidates)
    nearest = _distances(candidates, known).min(axis=1, initial=between.max(initial=0))
    picks: list[int] = []
    for _ in range(min(count, len(candidates))):
        totals = np.minimum(between, nearest).sum(axis=1)
        totals[picks] = np.inf
        picks.append(int(totals.argmin()))
        nearest = np.minimum(nearest, between[picks[-1]])
    return picks


def newest_unranked(session: Session, project_id: int) -> int | None:
    ranked, newest = session.connection().execute(_UNRANKED, {"project": project_id}).one()
    return newest if newest is not None and newest > ranked else None


def rank(database: Database, project_id: int, newest: int) -> None:
    described = select(Image.id, Image.descriptor).where(
        Image.project_id == project_id, Image.descriptor.is_not(None), _STANDS_FOR_ITS_ITEM
    )
    with database.read() as session:
        unfinished = described.where(text(TO_LABEL), Image.assignee_id.is_(None))
        candidates = session.execute(unfinished.order_by(Image.priority, Image.id).limit(_CANDIDATES)).all()
        known = session.execute(described.where(text(MASKED)).limit(_CANDIDATES)).all()
    vectors = np.array([np.frombuffer(row.descriptor, np.uint8) for row in (*candidates, *known)], np.float32)
    picks = pick_varied(vectors[: len(candidates)], vectors[len(candidates) :], _PICKS) if candidates else []
    places = {candidates[row].id: place / _PICKS for place, row in enumerate(picks)}
    with database.write() as session:
        project = update(Project).where(Project.id == project_id, Project.ranked_through < newest)
        if session.connection().execute(project.values(ranked_through=newest)).rowcount and places:
            # Earlier picks that were not picked again follow the new ones.
            variety = case(places, value=Image.id, else_=1.0)
            earlier = Image.id.in_(row.id for row in candidates) & (Image.variety < 1)
            session.connection().execute(
                update(Image)
                .where(Image.id.in_(places) | earlier)
                .values(variety=variety, priority=func.coalesce(-Image.doubt, variety))
            )


def _distances(first: NDArray[np.float32], second: NDArray[np.float32]) -> NDArray[np.float32]:
    squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    distances: NDArray[np.float32] = np.sqrt(squares.clip(min=0))
    return distances
