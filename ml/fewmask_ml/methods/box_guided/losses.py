"""What a box alone says about a mask. Predictions are probabilities, N x classes x H x W."""

from torch import Tensor


def box_consistency(predicted: Tensor, boxes: Tensor, counted: Tensor) -> Tensor:
    """mean((1 - box) x prediction) over all samples: the paper's equation 8."""
    loss: Tensor = ((1 - boxes) * predicted * counted).mean()
    return loss


def tightness(predicted: Tensor, boxes: Tensor, spans: Tensor) -> Tensor:
    """Each row and column that `spans` marks must hold some of the object, within the box."""
    inside = predicted * boxes
    rows, columns = spans.amax(3), spans.amax(2)
    missing = (rows * (1 - inside.amax(3))).sum() + (columns * (1 - inside.amax(2))).sum()
    loss: Tensor = missing / (rows.sum() + columns.sum()).clamp(min=1)
    return loss
