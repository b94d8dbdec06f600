"""What /predict answers, and the state of stock SAM's weights."""

from typing import Literal

from pydantic import BaseModel, Field

from fewmask_ml.masks import Rle


class PredictedObject(BaseModel):
    class_name: str | None = Field(alias="class", description="Null where no class is known.")
    class_id: int | None
    score: float
    box: tuple[int, int, int, int] = Field(description="The mask's tight box; all zeros for an empty mask.")
    mask: Rle


class Predictions(BaseModel):
    model: str = Field(description="The version that answered, or `sam` for stock SAM.")
    width: int
    height: int
    objects: list[PredictedObject]
    default_threshold: float | None = Field(
        default=None, description="Only with `like`: the least score, unless `threshold` gives another."
    )


class WeightsStatus(BaseModel):
    state: Literal["ready", "loading", "downloading", "missing"]
    done_bytes: int = 0
    total_bytes: int = 0
    message: str = Field(description="When the weights are missing, what to do.")
