from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from fewmask_server.annotations.schemas import ImageState
from fewmask_server.annotations.tables import Effort
from fewmask_server.dashboard.schemas import Dashboard, DayPace, Pace, PersonProgress
from fewmask_server.images.tables import Image
from fewmask_server.projects.service import count_images
from fewmask_server.users.tables import User


def dashboard(session: Session, project_id: int, only_person: int | None) -> Dashboard:
    def images_by(
        person: InstrumentedAttribute[int | None], which: ColumnElement[bool]
    ) -> dict[int | None, int]:
        live = (Image.project_id == project_id, Image.deleted_at.is_(None), person.is_not(None))
        return dict(session.execute(select(person, func.count()).where(*live, which).group_by(person)).all())

    finished = images_by(Image.labelled_by, Image.complete.is_(True))
    sent_back = images_by(Image.labelled_by, Image.state == ImageState.REJECTED.value)
    assigned = images_by(Image.assignee_id, ~Image.complete)
    paces = _paces(session, project_id, Effort.user_id)
    shown = {*finished, *sent_back, *assigned, *paces}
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
                finished=finished.get(user_id, 0),
                sent_back=sent_back.get(user_id, 0),
                assigned=assigned.get(user_id, 0),
                **vars(paces.get(user_id, Pace())),
            )
            for user_id, username in people
        ],
    )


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
