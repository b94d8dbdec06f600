from pydantic import Field

from fewmask_ml.dense.settings import DenseSettings


class Settings(DenseSettings):
    decoder_width: int | None = Field(
        None, ge=32, le=512, multiple_of=8, description="The first decoder block's channels. Empty: fit."
    )
    box_weight: float = Field(0.1, ge=0, le=1, description="Lambda: the weight of the box consistency loss.")
    tightness_weight: float = Field(
        0.6, ge=0, le=10, description="The weight of the loss that makes a mask span its weak box."
    )
    mask_share: float | None = Field(
        0.75, gt=0, le=1, description="The least share of a batch that has masks. null: as in the pool."
    )
    single_share: float | None = Field(
        None,
        ge=0,
        le=1,
        description="How often one box is shown, not all of an image's. Empty: fit the objects.",
    )
    shake_boxes: bool = Field(True, description="Move the sides of the boxes that come from masks.")
    open_gates: bool = Field(True, description="Start the gates open inside the box and closed outside.")
    warmup_steps: int = Field(15, ge=0, le=100_000, description="Steps over which the rate rises.")
    max_steps: int | None = Field(None, ge=1, description="Stop here, if time allows. Empty: use the time.")


PRESETS: dict[str, dict[str, object]] = {
    "paper": {
        "encoder": "convnext_base",
        "size": 512,
        "tiles": False,
        "batch_size": 4,
        "frozen_stages": 0,
        "encoder_rate": 1e-4,
        "decoder_rate": 1e-4,
        "dice_weight": 0,
        "augmentation": "paper",
        "decoder_width": 256,
        "tightness_weight": 0,
        "mask_share": None,
        "single_share": 0,
        "shake_boxes": False,
        "open_gates": False,
        "warmup_steps": 3000,
        "max_steps": 20_000,
    }
}
