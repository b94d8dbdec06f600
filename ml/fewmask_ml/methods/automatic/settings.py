from pydantic import Field

from fewmask_ml.dense.settings import SegmenterSettings


class Settings(SegmenterSettings):
    completion_time: float = Field(
        0.25, ge=0, le=0.8, description="The most of the time that goes to turning weak labels into masks."
    )
    least_agreement: float = Field(
        0.3, ge=0, le=1, description="A pseudo-mask that agrees less with its box or points is left out."
    )
    mask_share: float = Field(
        0.25, ge=0, le=1, description="The least share of a batch that has confirmed masks."
    )


PRESETS: dict[str, dict[str, object]] = {}
