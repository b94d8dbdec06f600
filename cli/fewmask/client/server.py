"""The way in: a server, its projects, and what is addressed by an id."""

from collections.abc import Sequence
from typing import Any, Literal, Self
from uuid import uuid4

from numpy.typing import NDArray
from safetensors.numpy import load

from fewmask.client import predictions
from fewmask.client.connection import Connection
from fewmask.client.jobs import OnProgress, unwatched, wait_for
from fewmask.client.predictions import Coordinates, ImageSource
from fewmask.client.project import Project
from fewmask.errors import ApiError, ClientError
from fewmask.local import find_server
from fewmask_server.annotations.schemas import AnnotatedObject, Annotation, Saved
from fewmask_server.following.schemas import AcceptedFrames, Direction, DismissedFrames, Propagation
from fewmask_server.jobs.schemas import Job
from fewmask_server.predictions.schemas import Predictions
from fewmask_server.projects.schemas import ProjectOut
from fewmask_server.sequences.schemas import SequenceDetail


class Client:
    """With no arguments it reads FEWMASK_URL and FEWMASK_TOKEN, or else finds a server on this machine.

    `patience` is the seconds for which a busy or restarting server is waited for. Threads may share a client.
    """

    def __init__(self, url: str | None = None, token: str | None = None, *, patience: float = 120) -> None:
        self.connection = Connection(*find_server(url, token), patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def projects(self) -> list[ProjectOut]:
        return self.connection.fetch_list(ProjectOut, "/api/projects")

    def project(self, name: str, *, create: bool = False) -> Project:
        """The project of this name. With `create`, a missing one is made."""
        if found := self.connection.fetch_list(ProjectOut, "/api/projects", name=name):
            return Project(self.connection, found[0].id, found[0].name)
        if not create:
            raise ClientError(
                f"You have no project named {name!r}: check the name, or import images to make it."
            )
        try:
            return self.create_project(name)
        except ApiError as error:
            # Another import may have made it meanwhile.
            if error.status == 409 and self.connection.fetch_list(ProjectOut, "/api/projects", name=name):
                return self.project(name)
            raise

    def create_project(self, name: str, classes: Sequence[str] = (), description: str = "") -> Project:
        new = {"name": name, "classes": list(classes), "description": description}
        made = self.connection.fetch(ProjectOut, "POST", "/api/projects", json=new)
        return Project(self.connection, made.id, made.name)

    def view(self, image_id: int) -> bytes:
        """The upright JPEG or PNG that coordinates refer to."""
        return self.connection.send("GET", f"/api/images/{image_id}/view").content

    def values(self, image_id: int) -> NDArray[Any] | None:
        """A deep image's own values, such as Hounsfield units: (channels, height, width). Else None."""
        content = self.connection.send("GET", f"/api/images/{image_id}/values").content
        return load(content)["values"] if content else None

    def annotation(self, image_id: int) -> Annotation:
        return self.connection.fetch(Annotation, "GET", f"/api/images/{image_id}/annotation")

    def save_annotation(
        self,
        image_id: int,
        objects: Sequence[AnnotatedObject],
        *,
        revision: int,
        complete: bool = False,
        regions: Coordinates | None = None,
    ) -> Saved:
        """Replace the image's objects. A `revision` that is no longer the image's raises ApiError 409.

        The stored `regions` stay unless others are given.
        """
        save = {
            "revision": revision,
            "objects": [item.model_dump(mode="json") for item in objects],
            "complete": complete,
            "regions": None if regions is None else [[float(edge) for edge in box] for box in regions],
            "save_id": uuid4().hex,
        }
        return self.connection.fetch(Saved, "PUT", f"/api/images/{image_id}/annotation", json=save)

    def predict(
        self,
        image: ImageSource,
        *,
        boxes: Coordinates | None = None,
        points: Coordinates | None = None,
        project: str | None = None,
        class_name: str | None = None,
        model: str | None = None,
        sure: bool = False,
        like: Coordinates | None = None,
        unlike: Coordinates | None = None,
        threshold: float | None = None,
        view: Sequence[float] | None = None,
    ) -> Predictions:
        """One object a box; or one from the points; or, with no prompt, what the automatic model finds.

        With `sure`, only the finds that the editor would offer. With `like`, the boxes of examples, every
        look-alike that scores `threshold` or more. With `view`, the model looks at only that box.
        """
        fields = {"project": project, "class": class_name, "model": model, "sure": "true" if sure else None}
        numbers = {"boxes": boxes, "points": points, "like": like, "unlike": unlike}
        texts = {name: predictions.as_json(each) for name, each in numbers.items()}
        texts |= {"threshold": predictions.as_json(threshold), "view": predictions.as_json(view)}
        reply = predictions.ask(self.connection, image, **fields, **texts)
        return Predictions.model_validate_json(reply.content)

    def sequence(self, sequence_id: int) -> SequenceDetail:
        """Its kind and spacing, and its frames in order."""
        return self.connection.fetch(SequenceDetail, "GET", f"/api/sequences/{sequence_id}")

    def start_propagating(
        self,
        image_id: int,
        direction: Direction | Literal["both"] = "forward",
        objects: Sequence[str] | None = None,
    ) -> Job:
        """Returns at once: follow the job with `wait`."""
        request = {"direction": direction, "objects": None if objects is None else list(objects)}
        return self.connection.fetch(Job, "POST", f"/api/images/{image_id}/propagate", json=request)

    def propagate(
        self,
        image_id: int,
        direction: Direction | Literal["both"] = "forward",
        objects: Sequence[str] | None = None,
        on_progress: OnProgress = unwatched,
    ) -> Propagation:
        """Carry a frame's saved masks, or those with these ids, on to other frames as suggestions."""
        job = self.wait(self.start_propagating(image_id, direction, objects), on_progress)
        return Propagation.model_validate(job.result)

    def accept_frames(
        self, sequence_id: int, first: int, last: int, tracks: Sequence[str] | None = None
    ) -> AcceptedFrames:
        """Confirm the suggestions, or those of these tracks, at positions `first` through `last`."""
        request = {"first": first, "last": last, "tracks": None if tracks is None else list(tracks)}
        return self.connection.fetch(
            AcceptedFrames, "POST", f"/api/sequences/{sequence_id}/accept", json=request
        )

    def dismiss_frames(
        self, sequence_id: int, first: int, last: int, tracks: Sequence[str] | None = None
    ) -> DismissedFrames:
        """Remove those suggestions instead. One that a person prompted, corrected or locked stays."""
        request = {"first": first, "last": last, "tracks": None if tracks is None else list(tracks)}
        return self.connection.fetch(
            DismissedFrames, "POST", f"/api/sequences/{sequence_id}/dismiss", json=request
        )

    def finish_sequence(self, sequence_id: int) -> SequenceDetail:
        """Say that every object on every frame is marked. Suggestions stay suggestions."""
        return self.connection.fetch(SequenceDetail, "POST", f"/api/sequences/{sequence_id}/finish")

    def reopen_sequence(self, sequence_id: int, image_ids: Sequence[int] | None = None) -> None:
        """Make these frames, or all, unfinished again."""
        request = {"image_ids": None if image_ids is None else list(image_ids)}
        self.connection.send("POST", f"/api/sequences/{sequence_id}/reopen", json=request)

    def job(self, job_id: int) -> Job:
        return self.connection.fetch(Job, "GET", f"/api/jobs/{job_id}")

    def cancel(self, job_id: int) -> Job:
        return self.connection.fetch(Job, "POST", f"/api/jobs/{job_id}/cancel")

    def wait(self, job: Job, on_progress: OnProgress = unwatched) -> Job:
        """Raises JobFailed unless the job succeeds. Ctrl+C cancels it."""
        return wait_for(self.connection, job, on_progress)
