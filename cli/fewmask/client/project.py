"""One project: its classes and images, labels in and out, training and models."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple, TypedDict, Unpack
from urllib.parse import quote

from fewmask.client import exports, uploads
from fewmask.client.connection import Connection, checked, given
from fewmask.client.jobs import OnProgress, unwatched, wait_for
from fewmask.client.local_files import PathLike
from fewmask.errors import ClientError, JobFailed
from fewmask_ml.catalogue import Method, Slot
from fewmask_server.exchange.schemas import (
    ExportFormat,
    ExportOptions,
    ExportReport,
    FileRemark,
    ImportOptions,
    ImportPlan,
    ImportReport,
    NewImport,
    SetRole,
    Undone,
)
from fewmask_server.gallery.schemas import ImagePage, ImageSummary
from fewmask_server.images.schemas import Upload, UploadedImage
from fewmask_server.jobs.schemas import Job
from fewmask_server.learning.schemas import EffortPoint, Learning
from fewmask_server.models.schemas import Models, PrelabelResult, TrainRequest, Version
from fewmask_server.projects.schemas import ClassOut, ProjectOut
from fewmask_server.windows.schemas import DisplayWindow, WindowSetting

_PAGE_SIZE = 500


class ImportChoices(TypedDict, total=False):
    """Named after the options of `fewmask import`. What is left out is worked out from the files."""

    weak: Literal["box", "point"] | None
    background: int | Literal["none"] | None
    ignore: int | Literal["none"] | None
    masks: Literal["instances", "classes"] | None
    roles: Mapping[str, SetRole] | None
    pair: str | None
    classes: Mapping[str, str] | None
    yolo: Literal["polygons", "poses"] | None
    encoding: str | None
    keep_copies: bool | None
    group_by: Literal["folder", "patient"] | None
    patient_pattern: str | None
    sequences: bool | None
    frame_step: int | None


class Exported(NamedTuple):
    report: ExportReport
    strangers: list[str]
    """Files that were in the folder already, and are no part of this export, or were edited by hand."""


class Predicted(NamedTuple):
    masks: list[Path]
    """The files that were written."""
    left_out: list[FileRemark]


class Project:
    """Get one from `Client.project`. Methods that run a job wait for it, and raise JobFailed if it fails."""

    def __init__(self, connection: Connection, project_id: int, name: str) -> None:
        self.id = project_id
        self.name = name
        self._connection = connection
        self._path = f"/api/projects/{project_id}"

    def info(self) -> ProjectOut:
        return self._connection.fetch(ProjectOut, "GET", self._path)

    def delete(self, *, erase: bool = False) -> None:
        """Move it to the trash. With `erase`, it is gone for good."""
        self._connection.send("DELETE", self._path)
        if erase:
            self._connection.send("DELETE", f"/api/trash/projects/{self.id}")

    def set_pixel_size(self, size: str) -> None:
        """Such as `0.25 mm`, for measuring images whose files give none. An empty one clears it."""
        self._connection.send("PATCH", self._path, json={"pixel_size": size})

    def window(self, sequence_id: int | None = None) -> DisplayWindow | None:
        """The one that was chosen for the project's deep images, or for one sequence's."""
        return self._connection.fetch(WindowSetting, "GET", self._window_path(sequence_id)).window

    def set_window(
        self,
        window: DisplayWindow | Sequence[tuple[float, float] | None] | None,
        sequence_id: int | None = None,
    ) -> None:
        """Each channel's low and high, such as `[(-160, 240)]`, or None to hide it. None alone clears it."""
        if isinstance(window, DisplayWindow):
            sent: object = window.model_dump()
        else:
            hidden = {"low": 0, "high": 1, "shown": False}
            ranges = [{"low": each[0], "high": each[1]} if each else hidden for each in window or ()]
            sent = None if window is None else {"channels": ranges}
        self._connection.send("PUT", self._window_path(sequence_id), json={"window": sent})

    def classes(self) -> list[ClassOut]:
        return self._connection.fetch_list(ClassOut, f"{self._path}/classes")

    def add_class(self, name: str, color: str | None = None, instructions: str = "") -> ClassOut:
        new = given(name=name, color=color, instructions=instructions)
        return self._connection.fetch(ClassOut, "POST", f"{self._path}/classes", json=new)

    def images(self, **filters: str | int | bool) -> Iterator[ImageSummary]:
        """Every image, a page at a time. The filters are the listing's, such as `state="complete"`."""
        cursor = None
        while True:
            query = given(**filters, limit=_PAGE_SIZE, cursor=cursor)
            page = self._connection.fetch(ImagePage, "GET", f"{self._path}/images", params=query)
            yield from page.items
            if (cursor := page.next_cursor) is None:
                return

    def add_image(
        self,
        file: PathLike | bytes,
        name: str | None = None,
        *,
        group: str | None = None,
        frame_step: int | None = None,
    ) -> list[UploadedImage]:
        """One image, or one a frame of a video or a stack. Bytes need a `name`."""
        if not isinstance(file, bytes):
            name, file = name or Path(file).name, Path(file).read_bytes()
        elif not name:
            raise ValueError("An image that is given as bytes needs a name.")
        form = given(name=name, group=group, frame_step=frame_step)
        path = f"{self._path}/images"
        return self._connection.fetch(Upload, "POST", path, data=form, files={"file": ("file", file)}).images

    def import_files(
        self,
        images: PathLike,
        labels: PathLike | Sequence[PathLike] = (),
        *,
        on_progress: OnProgress = unwatched,
        **choices: Unpack[ImportChoices],
    ) -> ImportReport:
        """Each path is a folder, a file or a zip. The report lists what was left out, and why."""
        options = checked(ImportOptions, **choices)
        path, unsent = self._upload(images, labels, on_progress)
        try:
            self._run(f"{path}/start", options, on_progress)
        except JobFailed as failure:
            with suppress(ClientError):
                failure.left_out = [
                    *self._connection.fetch(ImportReport, "GET", f"{path}/report").left_out,
                    *unsent,
                ]
            raise
        report = self._connection.fetch(ImportReport, "GET", f"{path}/report")
        report.left_out += unsent
        report.left_out_count += len(unsent)
        return report

    def plan_import(
        self,
        images: PathLike,
        labels: PathLike | Sequence[PathLike] = (),
        *,
        on_progress: OnProgress = unwatched,
        **choices: Unpack[ImportChoices],
    ) -> ImportPlan:
        """What `import_files` would do. Nothing is stored."""
        options = checked(ImportOptions, **choices)
        path, unsent = self._upload(images, labels, on_progress)
        try:
            job = self._run(f"{path}/plans", options, on_progress)
            plan = self._connection.fetch(ImportPlan, "GET", f"{path}/plans/{job.id}")
        finally:
            with suppress(ClientError):
                self._connection.send("DELETE", path)
        plan.left_out += unsent
        plan.left_out_count += len(unsent)
        return plan

    def undo_import(self) -> Undone:
        """Takes back the newest import that is not undone yet, but for images that were worked on since."""
        for job in self._connection.fetch_list(Job, f"{self._path}/jobs", kind="import", limit=100):
            report = ImportReport.model_validate(job.result or {})
            if not report.undone and (report.images_added or report.images_labelled):
                return self._connection.fetch(Undone, "POST", f"{self._path}/imports/{job.params['id']}/undo")
        raise ClientError(f"{self.name} has no import to undo.")

    def export(
        self,
        out_dir: PathLike,
        format: ExportFormat = "masks",
        *,
        suggestions: bool = False,
        images: bool = False,
        split: bool = False,
        filter: Mapping[str, str | int | bool] | None = None,
        pixel_size: str | None = None,
        on_progress: OnProgress = unwatched,
    ) -> Exported:
        """Write the labels into a folder. They replace an earlier export there, and harm no other file.

        `filter` is as for `images`, such as `{"state": "accepted"}`.
        """
        options = checked(
            ExportOptions,
            format=format,
            suggestions=suggestions,
            images=images,
            split=split,
            filter=filter,
            pixel_size=pixel_size,
        )
        Path(out_dir).mkdir(parents=True, exist_ok=True)
        job = self._run(f"{self._path}/exports", options, on_progress)
        with TemporaryDirectory(dir=out_dir, prefix=".fewmask-") as scratch:
            archive = self._connection.download(
                f"{self._path}/exports/{job.id}", Path(scratch) / "export.zip"
            )
            return Exported(ExportReport.model_validate(job.result), exports.unpack(archive, Path(out_dir)))

    def start_training(
        self,
        method: Method = "auto",
        minutes: float | None = None,
        *,
        steps: int | None = None,
        preset: str = "default",
        seed: int = 0,
        settings: Mapping[str, object] | None = None,
    ) -> Job:
        """Returns at once: follow the job with `Client.wait`."""
        request = checked(
            TrainRequest,
            method=method,
            minutes=minutes,
            steps=steps,
            preset=preset,
            seed=seed,
            settings=settings,
        )
        return self._connection.fetch(Job, "POST", f"{self._path}/train", json=request)

    def train(
        self,
        method: Method = "auto",
        minutes: float | None = None,
        *,
        steps: int | None = None,
        preset: str = "default",
        seed: int = 0,
        settings: Mapping[str, object] | None = None,
        on_progress: OnProgress = unwatched,
    ) -> Models:
        """Returns the versions that were made, and the models that are now live."""
        job = self.start_training(method, minutes, steps=steps, preset=preset, seed=seed, settings=settings)
        return Models.model_validate(wait_for(self._connection, job, on_progress).result)

    def prelabel(self, on_progress: OnProgress = unwatched) -> PrelabelResult:
        """Suggest masks for weak labels and untouched images."""
        return PrelabelResult.model_validate(self._run(f"{self._path}/prelabel", {}, on_progress).result)

    def predict_files(
        self,
        images: PathLike,
        out_dir: PathLike,
        model: str | None = None,
        on_progress: OnProgress = unwatched,
        *,
        format: Literal["masks", "instances", "measurements"] = "masks",
        pixel_size: str | None = None,
        frame_step: int = 1,
    ) -> Predicted:
        """Find the objects in each image, frame and slice under `images`, with no prompt. Nothing is stored.

        `out_dir` may hold earlier predictions; no other file is overwritten.
        """
        # The decoders take a second to import.
        from fewmask.client.predicted_files import Folder
        from fewmask.client.predicted_masks import write_masks
        from fewmask.client.predicted_objects import write_objects

        checked(ImportOptions, frame_step=frame_step)
        folder = Folder(self._connection, self.name, Path(images), Path(out_dir), model)
        folder.survey(frame_step, self.models, on_progress)
        if format == "masks":
            return Predicted(write_masks(folder, Path(out_dir), on_progress), folder.left_out)
        options = checked(ExportOptions, format=format, pixel_size=pixel_size or self.info().pixel_size)
        replies = ((question, reply.json()) for question, reply in folder.ask("json", on_progress))
        written = write_objects(replies, self.name, self.classes(), ExportOptions(**options), Path(out_dir))
        return Predicted(written, folder.left_out)

    def jobs(self) -> list[Job]:
        return self._connection.fetch_list(Job, f"{self._path}/jobs")

    def models(self) -> Models:
        return self._connection.fetch(Models, "GET", f"{self._path}/models")

    def learning(self) -> Learning:
        return self._connection.fetch(Learning, "GET", f"{self._path}/learning")

    def switch_learning(self, enabled: bool) -> Learning:
        """Switching it on also has it learn from the masks that are there, such as imported ones."""
        return self._connection.fetch(Learning, "PUT", f"{self._path}/learning", json={"enabled": enabled})

    def learning_effort(self) -> list[EffortPoint]:
        return self._connection.fetch_list(EffortPoint, f"{self._path}/learning/effort")

    def promote(self, version: str, slots: Sequence[Slot] | None = None) -> Models:
        """Make a version, or `sam`, live: in every slot that it can answer in, unless `slots` are given."""
        choice = {"slots": list(slots) if slots else None}
        return self._connection.fetch(Models, "POST", f"{self._model_path(version)}/promote", json=choice)

    def download_model(self, version: str, target: PathLike, *, onnx: bool = False) -> Path:
        """A zip of the weights, settings and scores; or an ONNX file."""
        path = f"{self._model_path(version)}/{'onnx' if onnx else 'download'}"
        return self._connection.download(path, Path(target))

    def upload_model(self, archive: PathLike) -> Version:
        with Path(archive).open("rb") as file:
            return self._connection.fetch(
                Version, "POST", f"{self._path}/models", files={"file": ("model.zip", file)}
            )

    def _upload(
        self, images: PathLike, labels: PathLike | Sequence[PathLike], on_progress: OnProgress
    ) -> tuple[str, list[FileRemark]]:
        """Returns the import's address, and the files that could not be sent."""
        label_paths = [labels] if isinstance(labels, str | os.PathLike) else labels
        batches = uploads.plan_batches(Path(images), [Path(path) for path in label_paths])
        path = f"{self._path}/imports/{self._connection.fetch(NewImport, 'POST', f'{self._path}/imports').id}"
        return path, uploads.send_batches(self._connection, f"{path}/files", batches, on_progress)

    def _window_path(self, sequence_id: int | None) -> str:
        return f"{self._path if sequence_id is None else f'/api/sequences/{sequence_id}'}/window"

    def _model_path(self, version: str) -> str:
        return f"{self._path}/models/{quote(version, safe='')}"

    def _run(self, path: str, options: Mapping[str, object], on_progress: OnProgress) -> Job:
        return wait_for(
            self._connection, self._connection.fetch(Job, "POST", path, json=options), on_progress
        )
