"""A new image's row, with what its content fixes for good."""

import hashlib

from fewmask_server.images.tables import Image

HELD_OUT_SHARE = 0.15


def _fraction(key: str) -> float:
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48


def is_held_out(sha256: str, group: str | None) -> bool:
    """The same on every installation, and the same for all images of a group."""
    return _fraction(f"group:{group}" if group else f"content:{sha256}") < HELD_OUT_SHARE


def first_variety(key: str) -> float:
    """A place in the queue that is as good as random."""
    return 1 + _fraction(f"variety:{key}")


def new_image(*, sha256: str, group: str | None = None, **columns: object) -> Image:
    """A row to add, with its side of the split and its place in the queue."""
    variety = first_variety(sha256)
    return Image(
        sha256=sha256,
        group=group,
        held_out=is_held_out(sha256, group),
        variety=variety,
        priority=variety,
        # Set, so that joining a sequence in bulk updates this object too.
        **{"sequence_id": None, "position": None, **columns},
    )
