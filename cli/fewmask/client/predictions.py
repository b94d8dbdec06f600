"""Asking a model, about one image or a folder of them."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from fewmask.client.connection import Connection, given
from fewmask.client.jobs import OnProgress
from fewmask.client.local_files import LocalFile, PathLike, files_under
from fewmask.client.predicted_masks import refuse_to_overwrite, write_mask
from fewmask.errors import ApiError, ClientError
from fewmask_server.exchange.names import with_suffix_unique
from fewmask_server.exchange.schemas import FileRemark
from fewmask_server.images.names import is_clutter, is_image_name

ImageSource = int | bytes | PathLike
"""A stored image's id, a file's bytes, or its path."""
Coordinates = Sequence[Sequence[float]]

# One request is decoded while another is in the model.
_PARALLEL_REQUESTS = 2
_BAD_FILE = (413, 422)


def ask(
    connection: Connection,
    image: ImageSource,
    boxes: Coordinates | None = None,
    points: Coordinates | None = None,
    **fields: str | None,
) -> httpx.Response:
    form = given(boxes=_as_json(boxes), points=_as_json(points), **fields)
    if isinstance(image, int):
        return connection.send("POST", "/predict", data={**form, "image_id": image})
    content = image if isinstance(image, bytes) else Path(image).read_bytes()
    return connection.send("POST", "/predict", data=form, files={"image": ("image", content)})


def predict_folder(
    connection: Connection,
    project: str,
    images: Path,
    out_dir: Path,
    model: str | None,
    on_progress: OnProgress,
) -> tuple[list[Path], list[FileRemark]]:
    files = [
        file
        for file in files_under(images, without=[out_dir])
        if is_image_name(file.name) and not is_clutter(file.name)
    ]
    if not files:
        raise ClientError(f"{images} holds no images: name a folder of images, or one image.")
    targets = [out_dir / name for name in with_suffix_unique([file.name for file in files], ".png")]
    if clashes := {file.path.resolve() for file in files} & {target.resolve() for target in targets}:
        raise ClientError(f"A mask would overwrite the image {min(clashes)}: choose another folder for them.")
    refuse_to_overwrite(targets)

    def predict(file: LocalFile, target: Path) -> FileRemark | None:
        try:
            mask = ask(connection, file.path, project=project, model=model, format="png").content
        except OSError as error:
            return FileRemark(file=file.name, reason=f"It cannot be read: {error.strerror}.")
        except ApiError as error:
            if error.status not in _BAD_FILE:
                raise
            return FileRemark(file=file.name, reason=str(error))
        write_mask(target, mask)
        return None

    written, left_out = [], []
    on_progress(0, "Predicting")
    pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
    try:
        for target, remark in zip(targets, pool.map(predict, files, targets), strict=True):
            if remark:
                left_out.append(remark)
            else:
                written.append(target)
            on_progress((len(written) + len(left_out)) / len(files), "Predicting")
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return written, left_out


def _as_json(coordinates: Coordinates | None) -> str | None:
    if coordinates is None:
        return None
    # NumPy's arrays and numbers are as likely as lists here.
    return json.dumps(coordinates, default=lambda array: array.tolist())
