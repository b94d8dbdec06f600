"""Asking a model about every picture under a path, with no prompt."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import httpx
import PIL.Image

from fewmask.client.connection import Connection
from fewmask.client.jobs import OnProgress
from fewmask.client.local_files import LocalFile, files_under
from fewmask.client.local_sequences import MAX_PIXELS, LocalFrame, LocalSequences
from fewmask.client.predictions import ask
from fewmask.errors import ApiError, ClientError
from fewmask_server.exchange.names import suffix, unique_stems
from fewmask_server.exchange.schemas import FileRemark
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.files import PNG, encode_view
from fewmask_server.images.frames import RawImage
from fewmask_server.images.names import is_clutter, is_image_name, is_unnamed_dicom
from fewmask_server.models.schemas import Models
from fewmask_server.windows.schemas import DisplayWindow

# One request is decoded while another is in the model.
_PARALLEL_REQUESTS = 2
_BAD_FILE = (413, 422)
_NEVER_SEQUENCES = (".jpg", ".jpeg", ".png")


class Question(NamedTuple):
    file: LocalFile
    name: str
    stem: str
    """No other has it."""
    frame: LocalFrame | None
    """None where the file is sent as it is."""

    def raw(self) -> RawImage:
        if self.frame:
            return self.frame.raw
        with closing(decode_frames(self.file.path.read_bytes(), MAX_PIXELS)) as frames:
            return next(frames).raw()


class Folder:
    def __init__(self, connection: Connection, project: str, images: Path, out_dir: Path, model: str | None):
        self.files = [file for file in files_under(images, without=[out_dir]) if _is_picture(file)]
        if not self.files:
            raise ClientError(f"{images} holds no images: name a folder of images, or one image.")
        self._name, self._ask = images.resolve().name, partial(ask, connection, project=project, model=model)
        self.left_out: list[FileRemark] = []

    def survey(self, frame_step: int, models: Callable[[], Models], on_progress: OnProgress) -> None:
        """Finds the sequences among the files. Call it first."""
        self.sequences = LocalSequences(frame_step)
        for done, file in enumerate(self.files):
            if suffix(file.name) not in _NEVER_SEQUENCES:
                on_progress(done / len(self.files), "Reading")
                self.sequences.look_at(file)
        self.sequences.arrange(self._name, cache(partial(self._learnt_window, models)))
        names = [file.name for file in self.files if file not in self.sequences.files]
        names += self.sequences.frame_names()
        self.stems = dict(zip(names, unique_stems(names), strict=True))

    def ask(self, format: str, on_progress: OnProgress) -> Iterator[tuple[Question, httpx.Response]]:
        """Each picture that gets an answer. The rest go into `left_out`."""
        on_progress(0, "Predicting")
        for done, (question, reply) in enumerate(self._answers(format), 1):
            if isinstance(reply, str):
                self.left_out.append(FileRemark(file=question.name, reason=reply))
            else:
                yield question, reply
            on_progress(done / len(self.stems), "Predicting")

    def _answers(self, format: str) -> Iterator[tuple[Question, httpx.Response | str]]:
        """Only a few frames are in memory at a time."""
        pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
        asked: deque[Future[tuple[Question, httpx.Response | str]]] = deque()
        try:
            for question in self._questions():
                asked.append(pool.submit(self._answer, question, format))
                if len(asked) > _PARALLEL_REQUESTS:
                    yield asked.popleft().result()
            yield from (each.result() for each in asked)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _questions(self) -> Iterator[Question]:
        for file in self.files:
            if file in self.sequences.files:
                for frame in self.sequences.frames(file):
                    yield Question(file, frame.name, self.stems[frame.name], frame)
            else:
                yield Question(file, file.name, self.stems[file.name], None)

    def _answer(self, question: Question, format: str) -> tuple[Question, httpx.Response | str]:
        try:
            return question, self._ask(
                question.frame.view if question.frame else question.file.path, format=format
            )
        except OSError as error:
            return question, f"It cannot be read: {error.strerror}."
        except ApiError as error:
            if error.status not in _BAD_FILE:
                raise
            return question, self.sequences.problems.get(question.file, str(error))

    def _learnt_window(self, models: Callable[[], Models]) -> DisplayWindow | None:
        """Only the server knows which version a method's name, or none, stands for."""
        name = self._ask(encode_view(PIL.Image.new("L", (64, 64)), PNG)).json()["model"]
        return next((version.window for version in models().versions if version.name == name), None)


def _is_picture(file: LocalFile) -> bool:
    if is_clutter(file.name):
        return False
    with suppress(OSError):
        return is_image_name(file.name) or is_unnamed_dicom(file.name, lambda: file.path.open("rb"))
    return False
