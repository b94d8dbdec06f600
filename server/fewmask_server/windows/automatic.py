"""The window that a sequence's frames share until somebody chooses one, so that they do not flicker."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from fewmask_server.images.depth import covering
from fewmask_server.images.tables import Image
from fewmask_server.sequences.tables import Sequence
from fewmask_server.windows.schemas import DisplayWindow


def cover_frames(session: Session, arrivals: Iterable[tuple[Image, DisplayWindow]]) -> None:
    """Widens each sequence's window to what its new frames need. They have joined it already."""
    needs = defaultdict(list)
    for image, window in arrivals:
        if image.sequence_id:
            needs[image.sequence_id].append(window)
    for sequence_id, windows in needs.items():
        sequence = session.get_one(Sequence, sequence_id)
        deep_frames = select(func.count()).where(Image.sequence_id == sequence_id, Image.deep)
        if sequence.automatic_window:
            sequence.automatic_window = reduce(covering, windows, sequence.automatic_window)
        # Otherwise it is from before sequences shared a window, and its frames keep the views that they have.
        elif session.scalar(deep_frames) == len(windows):
            sequence.automatic_window = reduce(covering, windows)
