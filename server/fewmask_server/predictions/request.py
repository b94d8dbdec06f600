"""The form that /predict takes, and how it becomes prompts for a model."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from fastapi import Request, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect

from fewmask_ml.catalogue import Slot
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Box, check_point, clip_box
from fewmask_ml.inference import Picture, Prompt
from fewmask_ml.inference.viewing import View
from fewmask_ml.masks import Rle, decode_patch, validate
from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.fields import Id, Name
from fewmask_server.predictions.target import Query
from fewmask_server.settings import MEGABYTE

MOST_BOXES, MOST_POINTS, MOST_EXAMPLES = 2000, 200, 200
# The mask of a large image can be megabytes long.
_MOST_FIELD_BYTES, _MOST_FIELDS = 8 * MEGABYTE, 24
_BOX = TypeAdapter(list[float])
_ROWS = TypeAdapter(list[list[float]])
_MASK = TypeAdapter(Rle)
Parsed = TypeVar("Parsed")


class PredictForm(BaseModel):
    # A misspelt `boxes` would otherwise be answered as a request with no prompt.
    model_config = ConfigDict(extra="forbid")

    image: UploadFile | None = Field(None, description="An image file. Give this or `image_id`.")
    image_id: Id | None = None
    project: Name | None = Field(
        None, description="Its name. With neither this nor `image_id`, stock SAM answers."
    )
    boxes: str | None = Field(None, description="JSON `[[x0, y0, x1, y1], ...]`: one object a box, in order.")
    points: str | None = Field(
        None, description="JSON `[[x, y, 1 or 0], ...]`: they make one object, or correct the one box."
    )
    mask: str | None = Field(None, description="JSON run-length: the mask that the last point corrects.")
    like: str | None = Field(
        None, description="JSON boxes of examples. The reply has every look-alike, and the examples first."
    )
    unlike: str | None = Field(None, description="With `like`: JSON boxes of finds that were dismissed.")
    threshold: float | None = Field(
        None, ge=0, le=1, description="With `like`: the least score, instead of `default_threshold`."
    )
    view: str | None = Field(
        None,
        description="JSON `[x0, y0, x1, y1]`: the model looks at this part of the image, and answers in it.",
    )
    class_name: Annotated[Name | None, Field(alias="class")] = None
    class_id: Id | None = Field(None, description="Instead of `class`.")
    model: Name | None = Field(
        None, description="A version, a method (its newest version) or `sam`, instead of the live model."
    )
    sure: bool = Field(
        False, description="With no prompt: only the objects that the editor would offer now, perhaps none."
    )
    format: Literal["json", "png"] = "json"

    def query(self) -> Query:
        if (self.image is None) == (self.image_id is None):
            raise BadInput("Give exactly one of `image`, a file, and `image_id`, a stored image.")
        return Query(self.image_id, self.project, self.class_name, self.class_id)


@asynccontextmanager
async def read_form(request: Request) -> AsyncIterator[PredictForm]:
    """As FastAPI would: an empty field or file input counts as left out."""
    try:
        fields = await request.form(max_fields=_MOST_FIELDS, max_part_size=_MOST_FIELD_BYTES)
    except (ClientDisconnect, ValueError, LookupError) as error:
        raise BadInput("The form could not be read. Send it again, as multipart/form-data.") from error
    try:
        yield _validated(fields)
    finally:
        await fields.close()


def _validated(fields: FormData) -> PredictForm:
    given = {
        name: value
        for name, value in fields.items()
        if (value if isinstance(value, str) else value.filename or value.size)
    }
    try:
        return PredictForm.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error


class Question(NamedTuple):
    """Checked against the image, and in its coordinates."""

    prompts: list[Prompt]
    """With `like`, the examples."""
    unlike: list[Box]
    view: View


@dataclass(frozen=True)
class RawPrompts:
    """Well-formed, but not yet checked against the image."""

    boxes: list[list[float]]
    points: list[list[float]]
    mask: Rle | None
    like: list[list[float]]
    unlike: list[list[float]]
    view: list[float] | None

    @classmethod
    def of(cls, form: PredictForm) -> Self:
        boxes, like, unlike = (
            _parse(_ROWS, getattr(form, name), name, "[[x0, y0, x1, y1], ...]") or []
            for name in ("boxes", "like", "unlike")
        )
        points = _parse(_ROWS, form.points, "points", "[[x, y, 1 or 0], ...]") or []
        mask = _parse(_MASK, form.mask, "mask", '{"size": [height, width], "counts": "..."}')
        if len(boxes) > MOST_BOXES or len(points) > MOST_POINTS:
            raise TooLarge(f"A request takes {MOST_BOXES} boxes or {MOST_POINTS} points at most. Send fewer.")
        if points and len(boxes) > 1:
            raise BadInput("Points can correct only one box. Send each box with its own points.")
        if mask and not points:
            raise BadInput("`mask` is what the points correct. Add a point, or leave the mask out.")
        if len(like) > MOST_EXAMPLES or len(unlike) > MOST_BOXES:
            raise TooLarge(
                f"`like` takes {MOST_EXAMPLES} boxes at most, and `unlike` {MOST_BOXES}. Send fewer."
            )
        if like and (boxes or points or form.sure or form.model):
            raise BadInput("`like` is a request of its own. Leave out `boxes`, `points`, `sure` and `model`.")
        if not like and (form.like or unlike or form.threshold is not None):
            raise BadInput("A search for look-alikes needs an example. Give its box in `like`.")
        return cls(boxes, points, mask, like, unlike, parse_view(form.view))

    @property
    def slot(self) -> Slot:
        return "click" if self.points else "box" if self.boxes else "automatic"

    def checked(self, picture: Picture) -> Question:
        prompts = self._prompts(picture)
        unlike = [clip_box(box, picture.width, picture.height) for box in self.unlike]
        return Question(prompts, unlike, checked_view(self.view, picture, prompts))

    def _prompts(self, picture: Picture) -> list[Prompt]:
        boxes = [clip_box(box, picture.width, picture.height) for box in self.like or self.boxes]
        points = [check_point(point, picture.width, picture.height) for point in self.points]
        if not points:
            return [Prompt(box) for box in boxes]
        if not (boxes or self.mask or any(point.positive for point in points)):
            raise BadInput("Negative points alone mark no object. Add a positive point or a box.")
        if self.mask:
            validate(self.mask, picture.height, picture.width)
        return [Prompt(boxes[0] if boxes else None, points, decode_patch(self.mask) if self.mask else None)]


def parse_view(text: str | None) -> list[float] | None:
    return _parse(_BOX, text, "view", "[x0, y0, x1, y1]")


def checked_view(view: list[float] | None, picture: Picture, prompts: Sequence[Prompt] = ()) -> View:
    try:
        box = None if view is None else clip_box(view, picture.width, picture.height)
    except InvalidPrompt as error:
        raise BadInput(f"`view` cannot be used. {error}") from error
    return View.of(picture, box, prompts)


def _parse(adapter: TypeAdapter[Parsed], text: str | None, name: str, shape: str) -> Parsed | None:
    try:
        return adapter.validate_json(text) if text else None
    except ValidationError as error:
        raise BadInput(f"`{name}` could not be read. Give JSON of the form {shape}.") from error
