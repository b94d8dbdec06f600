"""The sizes of SAM 2.1 that a prompt model can be built on. A saved model names its own. Imports no torch."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from fewmask_ml.weights import SAM_REPOSITORY

BackboneName = Literal["sam2.1-tiny", "sam2.1-small", "sam2.1-base-plus", "sam2.1-large"]
STOCK_BACKBONE: BackboneName = "sam2.1-tiny"
STOCK_NAME = "sam"
"""What untuned SAM is called among a project's versions."""


class Backbone(NamedTuple):
    repository: str
    width: int
    heads: int
    """Both are the first stage's, and double with each later one."""
    blocks: tuple[int, int, int, int]
    global_blocks: tuple[int, int, int]
    position_grid: int = 7


BACKBONES: Mapping[BackboneName, Backbone] = {
    "sam2.1-tiny": Backbone(SAM_REPOSITORY, 96, 1, (1, 2, 7, 2), (5, 7, 9)),
    "sam2.1-small": Backbone("facebook/sam2.1-hiera-small", 96, 1, (1, 2, 11, 2), (7, 10, 13)),
    "sam2.1-base-plus": Backbone("facebook/sam2.1-hiera-base-plus", 112, 2, (2, 3, 16, 3), (12, 16, 20), 14),
    "sam2.1-large": Backbone("facebook/sam2.1-hiera-large", 144, 2, (2, 6, 36, 4), (23, 33, 43)),
}
