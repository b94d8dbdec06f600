"""Training requests, model versions, and the report on them."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from fewmask_ml.catalogue import Method, ModelKind, Slot
from fewmask_ml.masks import Rle
from fewmask_server.windows.schemas import DisplayWindow


class TrainRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    method: Method = "auto"
    minutes: float | None = Field(
        default=None,
        ge=0.1,
        le=7 * 24 * 60,
        description="Bounds the whole job, scoring included. The default suits the method and the pool.",
    )
    steps: int | None = Field(
        default=None,
        ge=1,
        le=10_000_000,
        description="So many steps a stage, however long they take: the same labels and seed then give the "
        "same model. `minutes` only chooses the network's size.",
    )
    preset: str = Field(default="default", max_length=50)
    seed: int = Field(default=0, ge=0, lt=2**31)
    settings: dict[str, JsonValue] = Field(
        default={}, description="Advanced settings, applied on top of the preset."
    )


class Setting(BaseModel):
    name: str
    description: str
    type: Literal["boolean", "integer", "number", "string", "json"]
    default: JsonValue = Field(description="Null means that it is fitted to the device and the time.")
    choices: list[JsonValue] | None
    minimum: float | None
    maximum: float | None


class MethodInfo(BaseModel):
    method: Method
    title: str
    description: str
    default_minutes: float = Field(description="What this project gets now when no time is given.")
    presets: dict[str, dict[str, JsonValue]] = Field(description="Each preset's changes to the defaults.")
    settings: list[Setting]


class SlotScore(BaseModel):
    """How a version did in one slot, and what the gate made of it. Scores run from 0 to 1."""

    # Stored versions and downloads have the baseline's fields under their aliases.
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    slot: Slot
    measure: Literal["IoU", "panoptic quality"] = Field(
        default="IoU",
        description="What `iou` holds. Panoptic quality is an IoU that counts separate objects.",
    )
    basis: Literal["held-out", "own masks"] = Field(
        description="`own masks` is how well it fits what it was trained on: no estimate of quality."
    )
    images: int
    iou: float | None = Field(description="Null when there was nothing to score.")
    stock_iou: float | None = Field(description="Stock SAM's score on the same images, where it can answer.")
    baseline: str | None = Field(
        validation_alias="rival",
        serialization_alias="rival",
        description="What was live: a version, or `sam`.",
    )
    baseline_iou: float | None = Field(
        validation_alias="rival_iou", serialization_alias="rival_iou", description="In the gate's comparison."
    )
    passed: bool
    reason: str = Field(description="The gate's decision, in a sentence.")


class Version(BaseModel):
    name: str = Field(description="Such as `prompt-3`. It is the version's id in its project.")
    method: ModelKind
    created_at: datetime
    job_id: int | None
    uploaded: bool
    learnt: bool = Field(
        default=False, description="Made as people labelled. Newer ones replace it, unless it was promoted."
    )
    pinned: bool = Field(default=False, description="It was promoted by hand.")
    unchecked: bool = Field(description="It has no score on held-out images that it never saw.")
    slots: list[Slot] = Field(description="The slots that it can answer in.")
    live_slots: list[Slot]
    class_ids: list[int] = Field(description="The project's classes that it knows.")
    masks: int = Field(description="Confirmed masks that it was trained on.")
    masked_images: int
    weak_labels: int
    size_bytes: int
    window: DisplayWindow | None = Field(default=None, description="Through which it sees deep images.")
    onnx: bool = Field(description="It can be downloaded as ONNX.")
    settings: dict[str, JsonValue]
    training: dict[str, JsonValue]
    scores: list[SlotScore] = Field(description="In this project. An uploaded version has none.")
    scores_elsewhere: list[SlotScore] = Field(
        default=[], description="An uploaded version's, in the project that it came from."
    )


class Live(BaseModel):
    """The model that answers in each slot: a version's name, `sam` for stock SAM, or null for none."""

    box: str
    click: str
    automatic: str | None


class Models(BaseModel):
    """Also a training job's result, where `versions` are those that it made."""

    versions: list[Version] = Field(description="Newest first.")
    live: Live
    previous: Live | None = Field(default=None, description="What a roll back would put in each slot.")


class SlotChoice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    slots: list[Slot] | None = Field(default=None, description="Unless given, every slot that it applies to.")


class RollBack(SlotChoice):
    version: str | None = Field(
        default=None,
        max_length=50,
        description="The version to undo, with any that has gone live since. Unless given, the live one.",
    )

    @model_validator(mode="after")
    def _names_slots(self) -> Self:
        if self.version and not self.slots:
            raise ValueError("Name the `slots` in which to undo that version.")
        return self


class PruneRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    keep: int = Field(default=3, ge=0, le=1000, description="The newest versions of each method to keep.")
    dry_run: bool = Field(default=False, description="Only say what would be erased.")


class Pruned(BaseModel):
    names: list[str]
    freed_bytes: int


class Retraining(BaseModel):
    model_config = ConfigDict(extra="forbid", from_attributes=True, allow_inf_nan=False)

    enabled: bool = False
    every: int = Field(
        default=10, ge=1, le=100_000, description="Train again after this many more masked images."
    )
    method: Method = "auto"
    minutes: float | None = Field(default=None, ge=0.1, le=7 * 24 * 60)
    prelabel: bool = Field(
        default=False, description="Renew the suggestions whenever a new version goes live."
    )


class PoolCounts(BaseModel):
    images: int
    masked_images: int
    weak_images: int = Field(description="Images with boxes or points, and no confirmed mask.")
    held_out_masked_images: int
    checked_from: int = Field(description="From this many masked images on, held-out ones are kept out.")


class Advice(BaseModel):
    code: Literal[
        "add-images",
        "odd-labels",
        "confirm-masks",
        "learn",
        "train",
        "unchecked",
        "correct-held-out",
        "weak-labels",
        "prelabel",
        "second-look",
        "held-back",
        "more-masks",
        "plateau",
    ]
    text: str
    image_ids: list[int] = Field(default=[], description="Images to open, where the advice is about some.")


class LearningPoint(BaseModel):
    version: str
    slot: Slot
    masks: int
    iou: float
    stock_iou: float | None


class Report(BaseModel):
    pool: PoolCounts
    learning_curve: list[LearningPoint] = Field(description="Held-out scores, by number of masks.")
    advice: list[Advice] = Field(description="What to do next, most useful first.")


class ScoredImage(BaseModel):
    image_id: int
    name: str
    width: int
    height: int
    iou: float
    predicted: Rle
    truth: Rle


class PrelabelRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    weak: bool = Field(default=True, description="Turn boxes and points into suggested masks.")
    untouched: bool = Field(default=True, description="Suggest masks for images that have no labels yet.")
    disputes: bool = Field(default=True, description="List confirmed masks that the model strongly disputes.")


class PrelabelResult(BaseModel):
    images: int = 0
    weak_labels_completed: int = 0
    objects_suggested: int = 0
    disputed_images: int = 0
    notes: list[str] = []
