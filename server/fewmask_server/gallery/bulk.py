"""One action on many images, in short transactions between which other people's saves go through."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from fewmask_server.annotations import review, store
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.saving import prepare_revision
from fewmask_server.annotations.schemas import Action, AnnotatedObject, ImageState
from fewmask_server.database import Database, now
from fewmask_server.errors import BadInput
from fewmask_server.gallery.listing import Condition, conditions
from fewmask_server.gallery.schemas import BulkAction, BulkResult, ImageFilter
from fewmask_server.images.tables import Image
from fewmask_server.users.access import Caller, Role, require_role, role_in
from fewmask_server.users.tables import User

_BATCH = 200
# These read no labels, so a batch can be larger, however crowded its images are.
_ROW_ACTIONS, _ROW_BATCH = ("assign", "delete"), 1000
_APPLIES_TO: dict[str, Condition] = {
    "accept": Image.state == ImageState.COMPLETE.value,
    "send_back": Image.complete.is_(True),
    "accept_suggestions": Image.suggested_count > 0,
    "clear_suggestions": Image.suggested_count > 0,
}


def act(database: Database, user: Caller, project_id: int, request: BulkAction) -> BulkResult:
    with database.read() as session:
        require_role(session, user, project_id, Role.ADMIN if request.action == "delete" else Role.REVIEWER)
        _check(session, project_id, request)
        where = conditions(session, project_id, request.filter or ImageFilter())
    if request.action in _APPLIES_TO:
        where.append(_APPLIES_TO[request.action])
    moment, changed = now(), 0
    for image_ids in _batches(database, where, request):
        with database.write() as session:
            changed += _apply(session, user, project_id, request, image_ids, moment)
    return BulkResult(changed=changed, deleted_at=moment if request.action == "delete" else None)


def _check(session: Session, project_id: int, request: BulkAction) -> None:
    if (request.image_ids is None) == (request.filter is None):
        raise BadInput("Say which images: give either image_ids or filter, and not both.")
    if request.action == "send_back":
        review.require_comment(request.comment)
    if request.action == "assign" and request.assignee_id is not None:
        person = session.get(User, request.assignee_id)
        if (
            person is None
            or person.disabled
            or not role_in(session, Caller(person.id, person.username, person.is_admin), project_id)
        ):
            raise BadInput("That person is not an active member of the project: add them first.")


def _batches(database: Database, where: list[Condition], request: BulkAction) -> Iterator[list[int]]:
    objects = Image.mask_count + Image.weak_count + Image.suggested_count
    query = select(Image.id, objects.label("objects")).where(*where).order_by(Image.id)
    if request.image_ids is not None:
        query = query.where(Image.id.in_(request.image_ids))
    with database.read() as session:
        selected = session.execute(query).all()
    if request.action in _ROW_ACTIONS:
        batches = in_batches(selected, lambda _: 0, _ROW_BATCH)
    else:
        batches = in_batches(selected, lambda row: row.objects, _BATCH)
    for batch in batches:
        yield [row.id for row in batch]


def _apply(
    session: Session,
    user: Caller,
    project_id: int,
    request: BulkAction,
    image_ids: list[int],
    moment: datetime,
) -> int:
    if request.action in _ROW_ACTIONS:
        values = (
            {"deleted_at": moment} if request.action == "delete" else {"assignee_id": request.assignee_id}
        )
        statement = update(Image).where(Image.id.in_(image_ids), Image.deleted_at.is_(None)).values(values)
        return session.connection().execute(statement).rowcount
    annotations = list(store.lock_annotations(session, project_id, image_ids).values())
    if request.action in ("accept", "send_back"):
        finished = [locked for locked in annotations if locked.image.complete]
        review.decide(session, finished, user.id, request.action, request.comment)
        return len(finished)
    accepting = request.action == "accept_suggestions"
    for locked in annotations:
        settled = (
            _settled(item, accepting) if locked.classes.get(item.class_id) else item
            for item in locked.stored.objects
        )
        document = Document.of([item for item in settled if item], locked.stored.ignore)
        if accepting:
            prepare_revision(locked, user.id, Role.REVIEWER, document, locked.image.complete)
        else:
            locked.document = document
    store.write(session, annotations, store.Event(Action.SAVED, user.id) if accepting else None)
    return len(annotations)


def _settled(item: AnnotatedObject, accepting: bool) -> AnnotatedObject | None:
    """The object with its suggestion confirmed or dropped. A person's correction is never dropped."""
    if item.state != "suggested" or (item.origin and not accepting):
        return item
    if accepting:
        return item.model_copy(update={"state": "confirmed", "origin": item.origin or "accepted"})
    return item.without_mask() if item.box or item.points else None
