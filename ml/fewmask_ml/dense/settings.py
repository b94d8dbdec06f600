"""The settings that every dense method has, and the layout that a saved model keeps. Imports no torch."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fewmask_ml.errors import InvalidModel
from fewmask_ml.options import MethodSettings
from fewmask_ml.saved import ModelInfo

EncoderName = Literal["convnext_atto", "convnext_tiny", "convnext_base", "resnet18", "resnet50", "mit_b2"]
NetworkName = Literal["unet", "deeplabv3plus", "pspnet", "segnet", "segformer"]


class DenseSettings(MethodSettings):
    encoder: EncoderName | None = Field(None, description="Empty: fit the device and the time.")
    pretrained: bool = Field(True, description="Start the encoder from ImageNet weights.")
    size: int | None = Field(
        None, ge=64, le=1024, multiple_of=32, description="The network's input, in pixels. Empty: fit."
    )
    tiles: bool = Field(True, description="Cut images into tiles where objects are too fine for the input.")
    batch_size: int | None = Field(None, ge=2, le=128, description="Images a step. Empty: fit the device.")
    frozen_stages: int | None = Field(
        None, ge=0, le=4, description="Early encoder stages that are not trained. Empty: fit the device."
    )
    encoder_rate: float = Field(2e-4, gt=0, le=0.01, description="The encoder's peak learning rate.")
    decoder_rate: float = Field(2e-3, gt=0, le=0.01, description="The decoder's peak learning rate.")
    dice_weight: float = Field(1.0, ge=0, le=10, description="The Dice loss's weight beside cross-entropy.")
    augmentation: Literal["strong", "paper"] = Field(
        "strong", description="paper: flips, quarter turns and colour. strong: also any turn, zoom and shift."
    )


class SegmenterSettings(DenseSettings):
    network: NetworkName = Field("unet", description="The decoder. SegNet brings its own encoder.")
    separate: bool = Field(True, description="Learn where objects touch, and return them one by one.")
    polish: bool = Field(True, description="Average with the mirrored image's answer, and drop specks.")


class Layout(BaseModel):
    """All that building and serving a trained network takes."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    encoder: EncoderName
    size: int = Field(ge=64, le=1024, multiple_of=32)
    window: int | None = Field(default=None, ge=32)
    """The side of a tile in image pixels. None: the network sees the whole image."""
    batch_size: int = Field(default=4, ge=1)
    frozen_stages: int = Field(default=0, ge=0)
    network: NetworkName = "unet"
    decoder_width: int = Field(default=128, ge=32, le=512)
    fine: bool = False
    """The U-Net answers for each input pixel, instead of for each two by two."""
    separate: bool = False
    """One more output channel marks where objects touch."""
    polish: bool = False
    least_area: float = Field(default=0, ge=0)
    """Smaller regions, in input pixels, are specks."""

    @classmethod
    def of(cls, info: ModelInfo) -> "Layout":
        try:
            return cls.model_validate(info.settings)
        except ValidationError as error:
            raise InvalidModel("The model's settings describe no network. Download it again.") from error
