"""The form that /predict takes, and how it becomes prompts for a model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self, TypeVar

from fastapi import Request, UploadFile
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect

from fewmask_ml.catalogue import Slot
from fewmask_ml.geometry import check_point, clip_box
from fewmask_ml.inference import Picture, Prompt
from fewmask_ml.masks import Rle, decode_patch, validate
from fewmask_server.context import Context
from fewmask_server.errors import BadInput, Conflict, NotFound, TooLarge
from fewmask_server.fields import Id, Name
from fewmask_server.models.service import STOCK
from fewmask_server.predictions import choice
from fewmask_server.predictions.predictors import Predictors
from fewmask_server.settings import MEGABYTE
from fewmask_server.users.access import Caller, Role, require_role, role_in

MOST_BOXES, MOST_POINTS = 2000, 200
# The mask of a large image can be megabytes long.
_MOST_FIELD_BYTES, _MOST_FIELDS = 8 * MEGABYTE, 16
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
    class_name: Annotated[Name | None, Field(alias="class")] = None
    class_id: Id | None = Field(None, description="Instead of `class`.")
    model: Name | None = Field(
        None, description="A version, a method (its newest version) or `sam`, instead of the live model."
    )
    format: Literal["json", "png"] = "json"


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


@dataclass(frozen=True)
class RawPrompts:
    """Well-formed, but not yet checked against the image."""

    boxes: list[list[float]]
    points: list[list[float]]
    mask: Rle | None

    @classmethod
    def of(cls, form: PredictForm) -> Self:
        boxes = _parse(_ROWS, form.boxes, "boxes", "[[x0, y0, x1, y1], ...]") or []
        points = _parse(_ROWS, form.points, "points", "[[x, y, 1 or 0], ...]") or []
        mask = _parse(_MASK, form.mask, "mask", '{"size": [height, width], "counts": "..."}')
        if len(boxes) > MOST_BOXES or len(points) > MOST_POINTS:
            raise TooLarge(f"A request takes {MOST_BOXES} boxes or {MOST_POINTS} points at most. Send fewer.")
        if points and len(boxes) > 1:
            raise BadInput("Points can correct only one box. Send each box with its own points.")
        if mask and not points:
            raise BadInput("`mask` is what the points correct. Add a point, or leave the mask out.")
        return cls(boxes, points, mask)

    @property
    def slot(self) -> Slot:
        return "click" if self.points else "box" if self.boxes else "automatic"

    def checked(self, picture: Picture) -> list[Prompt]:
        boxes = [clip_box(box, picture.width, picture.height) for box in self.boxes]
        points = [check_point(point, picture.width, picture.height) for point in self.points]
        if not points:
            return [Prompt(box) for box in boxes]
        if not (boxes or self.mask or any(point.positive for point in points)):
            raise BadInput("Negative points alone mark no object. Add a positive point or a box.")
        if self.mask:
            validate(self.mask, picture.height, picture.width)
        return [Prompt(boxes[0] if boxes else None, points, decode_patch(self.mask) if self.mask else None)]


@dataclass(frozen=True)
class Target:
    model: choice.ChosenModel
    picture: Picture | None = None
    """None where the image is uploaded."""
    class_id: int | None = None
    class_names: dict[int, str] = field(default_factory=dict)


def find_target(
    context: Context, predictors: Predictors, user: Caller, form: PredictForm, slot: Slot
) -> Target:
    if (form.image is None) == (form.image_id is None):
        raise BadInput("Give exactly one of `image`, a file, and `image_id`, a stored image.")
    if form.image_id is None and form.project is None:
        return _without_project(form, slot)
    with context.database.read() as session:
        project_id, picture = None, None
        if form.image_id is not None:
            project_id, picture = choice.stored_picture(session, context.storage, form.image_id)
            require_role(session, user, project_id, Role.ANNOTATOR)
        if form.project is not None:
            named = choice.project_named(session, form.project)
            if named is None or (named != project_id and role_in(session, user, named) is None):
                raise NotFound(f"You have no project called {form.project!r}. Check its name.")
            if project_id not in (None, named):
                raise BadInput(
                    f"That image is not in {form.project!r}. Leave `project` out, or upload the file."
                )
            project_id = named
        assert project_id is not None
        names = choice.class_names(session, project_id)
        class_id = _class_id(form, names)
        if form.model:
            model = choice.named_model(session, project_id, form.model, class_id)
        else:
            model = choice.live_model(session, project_id, slot, class_id)
            if not predictors.is_ready(model):
                stand_in = choice.stand_in_for(session, model, slot)
                if stand_in and stand_in.knows(class_id) and predictors.is_ready(stand_in):
                    predictors.get(model)
                    model = stand_in
    if slot == "automatic" and model.files is None:
        raise BadInput("Stock SAM needs a prompt. Give a box or a point.")
    return Target(model, picture, class_id, names)


def _without_project(form: PredictForm, slot: Slot) -> Target:
    if form.model not in (None, STOCK) or form.class_name or form.class_id:
        raise BadInput("Models and classes belong to a project. Name it in `project`.")
    if slot == "automatic":
        raise Conflict(
            "Stock SAM needs a prompt. Give a box or a point, or a project with an automatic model."
        )
    return Target(choice.ChosenModel())


def _class_id(form: PredictForm, names: dict[int, str]) -> int | None:
    if form.class_name is None and form.class_id is None:
        return None
    for class_id, name in names.items():
        if form.class_name in (None, name) and form.class_id in (None, class_id):
            return class_id
    known = ", ".join(list(names.values())[:20]) or "none yet"
    raise BadInput(f"The project has no class {form.class_name or form.class_id!r}. Its classes: {known}.")


def _parse(adapter: TypeAdapter[Parsed], text: str | None, name: str, shape: str) -> Parsed | None:
    try:
        return adapter.validate_json(text) if text else None
    except ValidationError as error:
        raise BadInput(f"`{name}` could not be read. Give JSON of the form {shape}.") from error
