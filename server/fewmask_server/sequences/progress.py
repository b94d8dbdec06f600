"""How far a sequence is, as SQL over the index of its frames' states. Each test costs one look-up."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, ScalarSelect, and_, case, func, select
from sqlalchemy.orm import aliased

from fewmask_server.annotations.schemas import ImageState
from fewmask_server.images.tables import Image
from fewmask_server.sequences.tables import Sequence

FINISHED = (ImageState.COMPLETE, ImageState.ACCEPTED)
UNFINISHED = tuple(state for state in ImageState if state not in FINISHED)
_WORKED_ON = (ImageState.STARTED, ImageState.REJECTED, *FINISHED)

# A sequence's state is that of the first line which fits: it has a frame in a state of each of the sets.
_STATES: dict[ImageState, tuple[Collection[ImageState], ...]] = {
    ImageState.REJECTED: ([ImageState.REJECTED],),
    ImageState.STARTED: (_WORKED_ON, UNFINISHED),
    ImageState.SUGGESTED: ([ImageState.SUGGESTED],),
    ImageState.UNLABELLED: ([ImageState.UNLABELLED],),
    ImageState.COMPLETE: ([ImageState.COMPLETE],),
    ImageState.ACCEPTED: ([ImageState.ACCEPTED],),
}

_Frame = aliased(Image, name="frames")
_ITS = (_Frame.sequence_id == Sequence.id) & _Frame.deleted_at.is_(None)


def _in_states(states: Collection[ImageState]) -> ColumnElement[bool]:
    return _Frame.state.in_([state.value for state in states])


def _has(states: Collection[ImageState]) -> ColumnElement[bool]:
    return select(_Frame.id).where(_ITS, _in_states(states)).correlate(Sequence).exists()


def _first(*where: ColumnElement[bool]) -> ScalarSelect[int]:
    frames = select(_Frame.id).where(_ITS, *where).correlate(Sequence)
    return frames.order_by(_Frame.position).limit(1).scalar_subquery()


_ENDS = [
    select(_Frame.position).where(_ITS).correlate(Sequence).order_by(order).limit(1).scalar_subquery()
    for order in (_Frame.position, _Frame.position.desc())
]
_IS_VOLUME = Sequence.kind == "volume"
_MIDDLE = _first(_Frame.position >= (_ENDS[0] + _ENDS[1] + 1) // 2)

IS_LIVE = select(_Frame.id).where(_ITS).correlate(Sequence).exists()
IS_FINISHED = ~_has(UNFINISHED)
STATE = case(*((and_(*map(_has, sets)), state.value) for state, sets in _STATES.items()))
COVER = case((_IS_VOLUME, _MIDDLE), else_=_first())
"""The frame that stands for it. A volume's first slices are mostly empty."""
OPENS_AT = case(
    (_IS_VOLUME & ~_has(_WORKED_ON), _MIDDLE), else_=func.coalesce(_first(_in_states(UNFINISHED)), COVER)
)
VERSION = select(func.sum(_Frame.overlay_version + 1)).where(_ITS).correlate(Sequence).scalar_subquery()
"""Changes with any frame's labels, and when frames come or go."""
