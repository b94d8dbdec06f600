from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from fewmask_ml.catalogue import Slot


class LearningSwitch(BaseModel):
    model_config = ConfigDict(extra="forbid")

    enabled: bool


class Learning(BaseModel):
    enabled: bool
    state: Literal["off", "waiting", "learning", "resting", "failed"] = Field(
        description="`waiting`: for a first mask, or for a worker. `resting`: it has caught up."
    )
    message: str = Field(description="The state in a few words, for the person who is labelling.")
    error: str | None = Field(description="Why it failed, for admins. Switch it on again to try at once.")
    learnt_images: int = Field(description="Masked images that the live models have learnt from.")
    offering: bool = Field(description="Images may open with offers: a model finds objects, and that pays.")
    chosen_slots: list[Slot] = Field(
        description="Where a person chose the live model. Switching learning on again gives them back to it."
    )


class EffortPoint(BaseModel):
    """A run of consecutive finished images."""

    images: int = Field(description="How many were finished by its end.")
    objects: int
    actions: int = Field(description="2 for a box, 1 for a click or a dismissal, 10 for an outline by hand.")
    kept_offers: int
    dismissed_offers: int
