"""What each mode of the queue hands out, and in which order."""

from dataclasses import dataclass

from sqlalchemy import TextClause, text

from fewmask_server.images.tables import DISPUTED, LIVE, SENT_BACK, TO_CONFIRM, TO_LABEL, TO_REVIEW, WEAK
from fewmask_server.queue.schemas import Mode
from fewmask_server.sequences.progress import UNFINISHED

_MINE = "assignee_id = :me"
_NOT_OTHERS = f"(assignee_id IS NULL OR {_MINE})"
# An image is also assigned for labelling, and that must not keep its reviewers away.
_NOT_ANOTHER_REVIEWERS = f"""({_NOT_OTHERS} OR assignee_id = labelled_by OR assignee_id NOT IN (
    SELECT user_id FROM memberships WHERE project_id = :project AND role != 'annotator'
    UNION SELECT id FROM users WHERE is_admin
))"""
_NO_FRAME_UNFINISHED = f"""(sequence_id IS NULL OR NOT EXISTS (
    SELECT 1 FROM images AS frames
    WHERE frames.sequence_id = images.sequence_id AND frames.deleted_at IS NULL
    AND frames.state IN {tuple(state.value for state in UNFINISHED)}
))"""


@dataclass(frozen=True)
class Source:
    """Images that one index lists in the right order."""

    where: str
    order: str


_UNFINISHED = (
    Source(f"{SENT_BACK} AND {_NOT_OTHERS}", "project_id, id"),
    Source(f"{TO_LABEL} AND assignee_id IS NOT NULL AND {_MINE}", "project_id, priority, id"),
    Source(f"{TO_LABEL} AND assignee_id IS NULL", "project_id, priority, id"),
)
_UNCONFIRMED = (Source(f"{TO_CONFIRM} AND {_NOT_OTHERS}", "project_id, priority, id"),)
_UNMASKED = (Source(f"{WEAK} AND complete AND state != 'accepted' AND {_NOT_OTHERS}", "project_id, id"),)
_UNREVIEWED = (
    Source(
        # Given the bare state, SQLite would walk the index of states, through everyone's finished images.
        f"{LIVE} AND assignee_id IS NOT NULL AND {_MINE} AND state || '' = 'complete' "
        f"AND coalesce(labelled_by, 0) != :me AND {_NO_FRAME_UNFINISHED}",
        "project_id, id",
    ),
    Source(f"{TO_REVIEW} AND {_NOT_ANOTHER_REVIEWERS} AND {_NO_FRAME_UNFINISHED}", "project_id, id"),
)
SOURCES: dict[Mode, tuple[Source, ...]] = {
    "label": _UNFINISHED + _UNCONFIRMED,
    "quick": _UNFINISHED,
    "confirm": _UNCONFIRMED,
    "masks": _UNFINISHED + _UNCONFIRMED + _UNMASKED,
    "review": _UNREVIEWED,
    "second_look": (
        Source(f"{DISPUTED} AND {_NOT_ANOTHER_REVIEWERS}", "project_id DESC, dispute DESC, id DESC"),
    ),
}


def is_review(mode: Mode) -> bool:
    return mode in ("review", "second_look")


def wanted(mode: Mode) -> TextClause:
    return text("(" + " OR ".join(f"({source.where})" for source in SOURCES[mode]) + ")")
