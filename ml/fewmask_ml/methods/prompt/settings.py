from pydantic import Field

from fewmask_ml.options import MethodSettings


class Settings(MethodSettings):
    batch_size: int | None = Field(
        default=None, ge=1, le=128, description="Objects a step. Empty: fit the device."
    )
    encoder_rate: float = Field(
        default=5e-5, gt=0, le=0.01, description="The image encoder's peak rate, from 100 masked images."
    )
    decoder_rate: float = Field(
        default=2e-4, gt=0, le=0.01, description="The mask decoder's peak rate, from 100 masked images."
    )


PRESETS: dict[str, dict[str, object]] = {}
