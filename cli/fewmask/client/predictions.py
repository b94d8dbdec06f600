"""Asking a model, about one image or a folder of them."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx

from fewmask.client.connection import Connection, given
from fewmask.client.jobs import OnProgress
from fewmask.client.local_files import LocalFile, PathLike, files_under
from fewmask.client.predicted_masks import refuse_to_overwrite, write_mask
from fewmask.errors import ApiError, ClientError
from fewmask_server.exchange.names import unique_stems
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
    **fields: str | None,
) -> httpx.Response:
    form = given(**fields)
    if isinstance(image, int):
        return connection.send("POST", "/predict", data={**form, "image_id": image})
    content = image if isinstance(image, bytes) else Path(image).read_bytes()
    return connection.send("POST", "/predict", data=form, files={"image": ("image", content)})


class Folder:
    """The images under a path, to be predicted with no prompt."""

    def __init__(
        self, connection: Connection, project: str, images: Path, out_dir: Path, model: str | None
    ) -> None:
        self._files = [
            file
            for file in files_under(images, without=[out_dir])
            if is_image_name(file.name) and not is_clutter(file.name)
        ]
        if not self._files:
            raise ClientError(f"{images} holds no images: name a folder of images, or one image.")
        self._stems = unique_stems([file.name for file in self._files])
        self._ask = partial(ask, connection, project=project, model=model)
        self._out_dir = out_dir
        self.left_out: list[FileRemark] = []

    def ask(self, format: str, on_progress: OnProgress) -> Iterator[tuple[LocalFile, str, httpx.Response]]:
        """Each image that gets an answer, with a stem that no other has. The rest go into `left_out`."""

        def predict(file: LocalFile) -> httpx.Response | FileRemark:
            try:
                return self._ask(file.path, format=format)
            except OSError as error:
                return FileRemark(file=file.name, reason=f"It cannot be read: {error.strerror}.")
            except ApiError as error:
                if error.status not in _BAD_FILE:
                    raise
                return FileRemark(file=file.name, reason=str(error))

        on_progress(0, "Predicting")
        pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
        try:
            for place, reply in enumerate(pool.map(predict, self._files)):
                if isinstance(reply, FileRemark):
                    self.left_out.append(reply)
                else:
                    yield self._files[place], self._stems[place], reply
                on_progress((place + 1) / len(self._files), "Predicting")
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def write_masks(self, on_progress: OnProgress) -> list[Path]:
        targets = {stem: self._out_dir / f"{stem}.png" for stem in self._stems}
        images = {file.path.resolve() for file in self._files}
        if clashes := images & {target.resolve() for target in targets.values()}:
            raise ClientError(
                f"A mask would overwrite the image {min(clashes)}: choose another folder for them."
            )
        refuse_to_overwrite(targets.values())
        written = []
        for _, stem, reply in self.ask("png", on_progress):
            write_mask(targets[stem], reply.content)
            written.append(targets[stem])
        return written


def as_json(coordinates: Coordinates | Sequence[float] | float | None) -> str | None:
    if coordinates is None:
        return None
    # NumPy's arrays and numbers are as likely as lists here.
    return json.dumps(coordinates, default=lambda array: array.tolist())
