from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import func, select, text
from sqlalchemy.orm import InstrumentedAttribute, Session

from fewmask_server.annotations.schemas import ImageState
from fewmask_server.annotations.tables import IS_REVIEW, Effort, HistoryEntry
from fewmask_server.dashboard.schemas import Dashboard, DayPace, Pace, PersonProgress, Reviews
from fewmask_server.images.tables import Image, live_in
from fewmask_server.projects.service import count_images
from fewmask_server.users.tables import User


def dashboard(session: Session, project_id: int, only_person: int | None) -> Dashboard:
    labelled, given = (
        _by_state(session, project_id, person) for person in (Image.labelled_by, Image.assignee_id)
    )
    paces = _paces(session, project_id, Effort.user_id)
    reviews = _reviews(session, project_id)
    shown = {*labelled, *given, *paces, *reviews}
    if only_person is not None:
        shown &= {only_person}
    people = session.execute(select(User.id, User.username).where(User.id.in_(shown)).order_by(User.username))
    return Dashboard(
        counts=count_images(session, project_id),
        days=[
            DayPace(day=day, **vars(pace)) for day, pace in _paces(session, project_id, Effort.day).items()
        ],
        people=[
            PersonProgress(
                user_id=user_id,
                username=username,
                finished=_finished(labelled[user_id]),
                sent_back=labelled[user_id][ImageState.REJECTED],
                assigned=given[user_id].total() - _finished(given[user_id]),
                reviews=Reviews(**reviews[user_id]),
                **vars(paces.get(user_id, Pace())),
            )
            for user_id, username in people
        ],
    )


def _by_state(
    session: Session, project_id: int, person: InstrumentedAttribute[int | None]
) -> defaultdict[int | None, Counter[str]]:
    live = (live_in(project_id), person.is_not(None))
    counts: defaultdict[int | None, Counter[str]] = defaultdict(Counter)
    for user_id, state, images in session.execute(
        select(person, Image.state, func.count()).where(*live).group_by(person, Image.state)
    ):
        counts[user_id][state] = images
    return counts


def _reviews(session: Session, project_id: int) -> defaultdict[int | None, dict[str, int]]:
    counts: defaultdict[int | None, dict[str, int]] = defaultdict(dict)
    for user_id, action, verdicts in session.execute(
        select(HistoryEntry.user_id, HistoryEntry.action, func.count())
        .join(Image, Image.id == HistoryEntry.image_id)
        .where(live_in(project_id), text(IS_REVIEW))
        .group_by(HistoryEntry.user_id, HistoryEntry.action)
    ):
        counts[user_id][action] = verdicts
    return counts


def _finished(states: Counter[str]) -> int:
    return states[ImageState.COMPLETE] + states[ImageState.ACCEPTED]


def _paces(session: Session, project_id: int, by: InstrumentedAttribute[Any]) -> dict[Any, Pace]:
    sums = select(by, func.sum(Effort.objects), func.sum(Effort.seconds), func.sum(Effort.clicks))
    return {
        key: Pace(
            objects=objects,
            seconds=seconds,
            clicks=clicks,
            seconds_per_object=seconds / objects if objects else None,
            clicks_per_object=clicks / objects if objects else None,
        )
        for key, objects, seconds, clicks in session.execute(
            sums.where(Effort.project_id == project_id).group_by(by).order_by(by)
        )
    }
