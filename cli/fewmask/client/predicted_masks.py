"""Writing predicted masks without harming what is already in the folder.

Each mask carries a comment with its own checksum. A mask that a person has edited fails that check, even if
the editor kept the comment.
"""

import hashlib
import zlib
from collections.abc import Iterable
from pathlib import Path
from uuid import uuid4

from fewmask.errors import ClientError


def _chunk(kind: bytes, content: bytes = b"") -> bytes:
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


_END = _chunk(b"IEND")


def refuse_to_overwrite(targets: Iterable[Path]) -> None:
    """Raises unless each target is missing, or an earlier prediction as it was written."""
    for target in targets:
        if target.exists() and not (target.is_file() and _is_signed(target.read_bytes())):
            raise ClientError(
                f"A mask would overwrite {target}, which is not an unchanged prediction: choose another"
                " folder, or move that file away."
            )


def write_mask(target: Path, png: bytes) -> None:
    """Whole or not at all, since half a mask would stop the next run."""
    picture = png.removesuffix(_END)
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".fewmask-{uuid4().hex}")
    try:
        unfinished.write_bytes(picture + _signed_end(picture))
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _signed_end(picture: bytes) -> bytes:
    return _chunk(b"tEXt", b"Comment\0fewmask predict " + hashlib.sha256(picture).hexdigest().encode()) + _END


def _is_signed(png: bytes) -> bool:
    return png.endswith(_signed_end(png[: -len(_signed_end(b""))]))
