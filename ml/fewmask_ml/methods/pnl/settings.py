from pydantic import Field

from fewmask_ml.dense.settings import SegmenterSettings


class Settings(SegmenterSettings):
    pns: bool = Field(True, description="Point-neighborhood supervision: the disc round a point is object.")
    psm: bool = Field(True, description="Weigh each pseudo-label by how well it covers its discs.")
    pnmxp: bool = Field(True, description="Blend another image's disc into a disc.")
    pvrmxp: bool = Field(True, description="Replace one cell of nine by that of an image with masks.")
    radius: float = Field(20, ge=1, le=128, description="A disc's radius, in pixels of a 512 px input.")
    cap_radius: bool = Field(True, description="Keep a disc within the depth of its class's masks.")
    teacher_lambda: float = Field(
        0.99, ge=0, le=1, description="First stage: the pixel loss's share. PNS has the rest."
    )
    student_lambda: float = Field(
        0.98, ge=0, le=1, description="Second stage: the pixel loss's share. PNS has the rest."
    )
    mirror_weight: float = Field(0, ge=0, le=10, description="The mirror loss's weight. It doubles the cost.")
    pnmxp_share: float = Field(0.25, ge=0, le=1, description="The share of images that get PNMxp.")
    pvrmxp_share: float = Field(0.25, ge=0, le=1, description="The share of images that get PVRMxp.")
    mask_share: float = Field(
        0.25,
        ge=0,
        lt=1,
        description="The least share of the student's batch that is whole images with masks.",
    )
    guided: bool = Field(True, description="Keep to the teacher's regions under the points, flip-averaged.")
    warm_start: bool = Field(True, description="Start the student from the teacher.")
    averaging: float | None = Field(
        None,
        ge=0,
        le=1,
        description="The teacher's decay, once a pass. Empty: every step, fitted to the time.",
    )
    rounds: int = Field(2, ge=1, le=1000, description="How many times pseudo-labels are made.")
    round_passes: int | None = Field(
        None, ge=1, le=1000, description="M: also renew them after this many passes."
    )
    teacher_time: float = Field(0.25, gt=0, lt=1, description="The first stage's share of the time.")
    teacher_epochs: int | None = Field(None, ge=1, description="Passes over the masks. Empty: use the time.")
    student_epochs: int | None = Field(None, ge=1, description="Passes over the points. Empty: use the time.")
    keep_best: bool = Field(True, description="Keep the first teacher if held-out images clearly prefer it.")


PRESETS: dict[str, dict[str, object]] = {
    "paper": {
        "network": "deeplabv3plus",
        "encoder": "resnet50",
        "pretrained": False,
        "size": 512,
        "tiles": False,
        "batch_size": 8,
        "frozen_stages": 0,
        "encoder_rate": 3e-4,
        "decoder_rate": 3e-4,
        "dice_weight": 0,
        "augmentation": "paper",
        "separate": False,
        "polish": False,
        "cap_radius": False,
        "teacher_lambda": 0.8,
        "student_lambda": 0.5,
        "mirror_weight": 1,
        "pnmxp_share": 1,
        "pvrmxp_share": 1,
        "mask_share": 0,
        "guided": False,
        "warm_start": False,
        "averaging": 0.995,
        "rounds": 1,
        "round_passes": 1,
        "teacher_epochs": 150,
        "student_epochs": 400,
        "keep_best": False,
    }
}
