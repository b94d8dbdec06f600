from pydantic import Field

from fewmask_ml.backbones import STOCK_BACKBONE, BackboneName
from fewmask_ml.options import MethodSettings


class Settings(MethodSettings):
    backbone: BackboneName = Field(
        default=STOCK_BACKBONE, description="The size of SAM. Larger ones want a GPU."
    )
    batch_size: int | None = Field(
        default=None, ge=1, le=128, description="Objects a step. Empty: fit the device."
    )
    encoder_rate: float = Field(
        default=5e-5,
        gt=0,
        le=0.01,
        description="The image encoder's peak learning rate, from 100 masked images.",
    )
    decoder_rate: float = Field(
        default=2e-4,
        gt=0,
        le=0.01,
        description="The mask decoder's peak learning rate, from 100 masked images.",
    )


PRESETS: dict[str, dict[str, object]] = {}
