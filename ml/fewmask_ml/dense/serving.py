"""What the predictors of dense models share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from fewmask_ml.dense.settings import Layout
from fewmask_ml.device import choose_device
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.geometry import Window
from fewmask_ml.inference import Picture
from fewmask_ml.inference.runtime import Runner, compile_module, eager_module
from fewmask_ml.inference.windows import square_crop, tiles
from fewmask_ml.masks import Pixels
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.saved import ModelInfo, load_weights

Network = TypeVar("Network", BoxGuided, Segmenter)


def restore(kind: type[Network], folder: Path, info: ModelInfo) -> Network:
    network = kind(Layout.of(info), len(info.class_ids))
    load_weights(folder, network)
    network.to(memory_format=torch.channels_last)
    return network.eval()


def runner(module: nn.Module, examples: Sequence[Tensor], compiled: bool) -> Runner:
    device = choose_device()
    return compile_module(module, examples, device) if compiled else eager_module(module, device)


def tiles_of(picture: Picture, layout: Layout) -> list[tuple[Window, Window]]:
    """Each window that the network sees, with the part of the image that it answers for."""
    return tiles(
        Window(0, 0, picture.width, picture.height), layout.window or max(picture.width, picture.height)
    )


def network_input(pixels: Pixels, window: Window, size: int) -> Tensor:
    """1 x 3 x size x size, from 0 to 1."""
    return torch.from_numpy(square_crop(pixels, window, size)).permute(2, 0, 1)[None] / 255


def check_class(class_id: int | None, class_ids: Sequence[int]) -> None:
    if class_id is not None and class_id not in class_ids:
        raise InvalidPrompt(
            "This model was trained before that class existed. Choose another model, or train."
        )
