"""One action on many images, in short transactions between which other people's saves go through."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from fewmask_server.annotations import review, store
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.saving import prepare_revision
from fewmask_server.annotations.schemas import Action, AnnotatedObject, ImageState
from fewmask_server.database import Database, now
from fewmask_server.errors import BadInput
from fewmask_server.gallery.listing import Condition, conditions
from fewmask_server.gallery.schemas import MAX_SELECTED, BulkAction, BulkResult, ImageFilter
from fewmask_server.images.tables import Image
from fewmask_server.projects.classes import class_map
from fewmask_server.sequences.progress import VERSION
from fewmask_server.sequences.tables import Sequence
from fewmask_server.users.access import Caller, Role, require_role, role_in
from fewmask_server.users.tables import User

_BATCH = 200
# These read no labels, so a batch can be larger, however crowded its images are. It should be: the queue's
# index is in a random order, so every batch rewrites most of its pages.
_ROW_ACTIONS, _ROW_BATCH = ("assign", "delete"), 4000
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
        frames, outdated = _frames_as_seen(session, project_id, request.sequences)
    if request.seen is not None:
        request = request.model_copy(update={"seen": request.seen | frames})
    if request.action in _APPLIES_TO:
        where.append(_APPLIES_TO[request.action])
    moment, changed = now(), 0
    for image_ids in _batches(database, where, request):
        with database.write() as session:
            if request.seen is not None:
                same = _still_as_seen(session, project_id, image_ids, request.seen)
                outdated += len(image_ids) - len(same)
                image_ids = same
            changed += _apply(session, user, project_id, request, image_ids, moment)
            if request.action == "assign":
                _assign_other_frames(session, image_ids, request.assignee_id)
    deleted_at = moment if request.action == "delete" else None
    return BulkResult(changed=changed, outdated=outdated, deleted_at=deleted_at)


def _check(session: Session, project_id: int, request: BulkAction) -> None:
    if [request.image_ids, request.seen, request.filter].count(None) != 2:
        raise BadInput("Say which images: give exactly one of image_ids, seen and filter.")
    if request.sequences and request.seen is None:
        raise BadInput("Sequences go with seen, which may be empty: give that too.")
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


def _frames_as_seen(session: Session, project_id: int, seen: dict[int, int]) -> tuple[dict[int, int], int]:
    """The versions of the unchanged sequences' frames, and how many sequences have changed."""
    frames: dict[int, int] = {}
    unchanged = 0
    for some in in_batches(seen, lambda _: 0, MAX_SELECTED):
        versions = select(Sequence.id, VERSION).where(
            Sequence.project_id == project_id, Sequence.id.in_(some)
        )
        same = [id_ for id_, version in session.connection().execute(versions) if version == seen[id_]]
        theirs = select(Image.id, Image.overlay_version).where(Image.sequence_id.in_(same))
        frames |= dict(session.connection().execute(theirs).all())
        unchanged += len(same)
    return frames, len(seen) - unchanged


def _assign_other_frames(session: Session, image_ids: list[int], assignee_id: int | None) -> None:
    """A sequence is one item in the queue, and so has one assignee."""
    sequence_ids = set(session.scalars(select(Image.sequence_id).where(Image.id.in_(image_ids)))) - {None}
    others = Image.sequence_id.in_(sequence_ids) & Image.assignee_id.is_distinct_from(assignee_id)
    session.connection().execute(update(Image).where(others).values(assignee_id=assignee_id))


def _batches(database: Database, where: list[Condition], request: BulkAction) -> Iterator[list[int]]:
    objects = Image.mask_count + Image.weak_count + Image.suggested_count
    query = select(Image.id, objects.label("objects")).where(*where).order_by(Image.id)
    if request.filter is None:
        named = sorted(set(request.image_ids or request.seen or ()))
        queries = [query.where(Image.id.in_(some)) for some in in_batches(named, lambda _: 0, MAX_SELECTED)]
    else:
        queries = [query]
    with database.read() as session:
        selected = [row for each in queries for row in session.connection().execute(each)]
    if request.action in _ROW_ACTIONS:
        batches = in_batches(selected, lambda _: 0, _ROW_BATCH)
    else:
        batches = in_batches(selected, lambda row: row.objects, _BATCH)
    for batch in batches:
        yield [row.id for row in batch]


def _still_as_seen(
    session: Session, project_id: int, image_ids: list[int], seen: dict[int, int]
) -> list[int]:
    """They stay so until the transaction ends."""
    class_map(session, project_id, hold=True)  # Classes are locked before images everywhere.
    versions = select(Image.id, Image.overlay_version).where(Image.id.in_(image_ids)).order_by(Image.id)
    rows = session.connection().execute(versions.with_for_update(key_share=True))
    return [image_id for image_id, version in rows if version == seen[image_id]]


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
        document = locked.stored.model_copy(update={"objects": [item for item in settled if item]})
        if accepting:
            prepare_revision(session, locked, user.id, Role.REVIEWER, document, locked.image.complete)
        else:
            locked.document = document
    store.write(session, annotations, store.Event(Action.SAVED, user.id) if accepting else None)
    return len(annotations)


def _settled(item: AnnotatedObject, accepting: bool) -> AnnotatedObject | None:
    """The object with its suggestion confirmed or dropped. What a person corrected or locked stays."""
    if item.state != "suggested" or ((item.origin or item.locked) and not accepting):
        return item
    if accepting:
        return item.accepted()
    return item.without_mask() if item.box or item.points else None
