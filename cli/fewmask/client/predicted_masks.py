"""Writing predicted masks without harming what is already in the folder.

Each mask and label volume carries a comment with its own checksum. One that a person has edited fails that
check, even if the editor kept the comment.
"""

import hashlib
import zlib
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4

import numpy as np
import PIL.Image

from fewmask.client.jobs import OnProgress
from fewmask.client.predicted_files import Folder
from fewmask.errors import ClientError
from fewmask_server.exchange.formats.stack_files import Planes, write_nifti
from fewmask_server.images.names import NIFTI_SUFFIX
from fewmask_server.mask_png import indexed_png

_COMMENT = b"fewmask predict "
_GZIP_HEADER, _GZIP_FLAGS, _HAS_COMMENT = 10, 3, 0x10


def write_masks(folder: Folder, out_dir: Path, on_progress: OnProgress) -> list[Path]:
    """A PNG for each image and frame, and a label volume for each volume whose slices all got an answer."""
    awaited, sliced = folder.sequences.volumes(), folder.sequences.sliced()
    masks = {name: out_dir / f"{stem}.png" for name, stem in folder.stems.items() if name not in sliced}
    volumes = {stem: out_dir / f"{stem}{NIFTI_SUFFIX}" for stem in awaited}
    targets = [*masks.values(), *volumes.values()]
    if clashes := {file.path.resolve() for file in folder.files} & {each.resolve() for each in targets}:
        raise ClientError(f"A mask would overwrite the image {min(clashes)}: choose another folder for them.")
    _refuse_to_overwrite(targets)
    written, begun = [], dict[str, Planes]()
    with TemporaryFile() as scratch:
        for question, reply in folder.ask("png", on_progress):
            frame = question.frame
            if target := masks.get(question.name):
                png = reply.content
                if frame and frame.orientation > 1:
                    png = indexed_png(np.asarray(frame.turned_back(PIL.Image.open(BytesIO(png)))))
                written.append(_write(target, _signed_png(png.removesuffix(_END))))
            if frame and (stem := frame.place.stem) in volumes:
                planes = begun.setdefault(stem, Planes(frame.place.stack, scratch))
                planes.add(frame.place.position, np.asarray(PIL.Image.open(BytesIO(reply.content))))
                awaited[stem] -= 1
                if not awaited[stem]:
                    write_nifti(zipped := BytesIO(), begun.pop(stem), as_labels=True)
                    written.append(_write(volumes[stem], _signed_gzip(zipped.getvalue())))
    return written


def _chunk(kind: bytes, content: bytes = b"") -> bytes:
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


_END = _chunk(b"IEND")


def _refuse_to_overwrite(targets: list[Path]) -> None:
    """Raises unless each target is missing, or an earlier prediction as it was written."""
    for folder in {folder for target in targets for folder in target.parents}:
        if folder.is_file():
            raise ClientError(f"Masks would go into a folder where the file {folder} is: choose another one.")
    for target in targets:
        if target.exists() and not (target.is_file() and _is_signed(target.read_bytes())):
            raise ClientError(
                f"A mask would overwrite {target}, which is not an unchanged prediction: choose another"
                " folder, or move that file away."
            )


def _write(target: Path, content: bytes) -> Path:
    """Whole or not at all, since half a mask would stop the next run."""
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".fewmask-{uuid4().hex}")
    try:
        unfinished.write_bytes(content)
        return unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


def _signature(content: bytes) -> bytes:
    return _COMMENT + hashlib.sha256(content).hexdigest().encode()


def _signed_png(picture: bytes) -> bytes:
    """`picture` lacks its end."""
    return picture + _chunk(b"tEXt", b"Comment\0" + _signature(picture)) + _END


def _signed_gzip(zipped: bytes) -> bytes:
    """Its header has no name, so the comment comes straight after."""
    head, body = zipped[:_GZIP_HEADER], zipped[_GZIP_HEADER:]
    head = head[:_GZIP_FLAGS] + bytes([_HAS_COMMENT]) + head[_GZIP_FLAGS + 1 :]
    return head + _signature(body) + b"\0" + body


def _is_signed(content: bytes) -> bool:
    zipped = content[:_GZIP_HEADER] + content[len(_signed_gzip(bytes(_GZIP_HEADER))) :]
    return content in (_signed_png(content[: -len(_signed_png(b""))]), _signed_gzip(zipped))
