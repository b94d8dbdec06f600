"""A reviewer's verdict on finished work."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from fewmask_server.annotations import standing, store
from fewmask_server.annotations.saving import lock_for, stale
from fewmask_server.annotations.schemas import Action, ImageState, Review
from fewmask_server.annotations.tables import HistoryEntry, Skip
from fewmask_server.errors import BadInput, Conflict
from fewmask_server.images.tables import Image
from fewmask_server.sequences import leases
from fewmask_server.users.access import Caller, Role

_VERDICTS = (Action.ACCEPTED, Action.FIXED, Action.SENT_BACK)


def review_image(session: Session, user: Caller, image_id: int, review: Review) -> None:
    locked, _ = lock_for(session, user, image_id, Role.REVIEWER)
    image = locked.image
    if review.revision != image.revision:
        raise stale(locked)
    if review.decision == "send_back":
        require_comment(review.comment)
        if not (image.complete or image.mask_count or image.weak_count or locked.stored.regions):
            raise Conflict("Nobody has labelled this image yet, so there is nothing to send back.")
    elif not image.complete:
        raise Conflict("This image is not finished: finish it, or send it back.")
    earlier = standing.before_review(image)
    decide(session, [locked], user.id, review.decision, review.comment)
    session.add(earlier)


def withdraw(session: Session, user: Caller, image_id: int) -> None:
    locked, _ = lock_for(session, user, image_id, Role.REVIEWER)
    last = session.scalar(
        select(HistoryEntry)
        .where(HistoryEntry.image_id == image_id)
        .order_by(HistoryEntry.revision.desc(), HistoryEntry.id.desc())
        .limit(1)
    )
    is_own_verdict = last is not None and last.user_id == user.id and last.action in _VERDICTS
    if last is None or not is_own_verdict or not standing.undo_review(session, locked.image):
        raise Conflict("The image has changed since your review, so that cannot be undone. Review it again.")
    if last.action == Action.SENT_BACK:
        store.write(session, [locked], store.Event(Action.RESTORED, user.id))
    last.action = Action.WITHDRAWN.value


def require_comment(comment: str) -> None:
    if not comment.strip():
        raise BadInput("Work that is sent back needs a comment: say what should change.")


def decide(
    session: Session, annotations: Sequence[store.LockedAnnotation], user_id: int, decision: str, comment: str
) -> None:
    images, remark = [locked.image for locked in annotations], comment.strip() or None
    standing.forget(session, [image.id for image in images])
    for image in images:
        image.review_comment = remark
        image.dispute = image.leased_by = image.leased_until = None
        image.state = (ImageState.REJECTED if decision == "send_back" else ImageState.ACCEPTED).value
    if decision != "send_back":
        action = Action.FIXED if decision == "fix" else Action.ACCEPTED
        store.note(session, images, store.Event(action, user_id, remark))
        return
    for image in images:
        image.complete = False
        image.assignee_id = image.labelled_by or image.assignee_id
    session.execute(delete(Skip).where(Skip.image_id.in_(image.id for image in images)))
    if sequence_ids := {image.sequence_id for image in images if image.sequence_id}:
        leases.end(session, sequence_ids)
        of_frames = select(Image.id).where(Image.id == Skip.image_id, Image.sequence_id.in_(sequence_ids))
        session.execute(delete(Skip).where(of_frames.exists()))
    # A new revision, or an editor left open would mark the image finished again with its next autosave.
    store.write(session, annotations, store.Event(Action.SENT_BACK, user_id, remark))
