"""Default colours for classes: each as unlike the others as it can look."""

import colorsys
from collections.abc import Collection
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

_HUES = 48
_DIFFERENT = 200
# A green that stands out on tissue and concrete alike.
_FIRST_HUE = 0.42
# Saturation and value. None is near the grey of ignored pixels, or the white of suggestions.
_SHADES = ((0.8, 0.88), (0.9, 1), (0.65, 1), (0.45, 1), (0.9, 0.75), (0.6, 0.75))
_CHOICES = [
    "#"
    + bytes(round(255 * part) for part in colorsys.hsv_to_rgb((_FIRST_HUE + step / _HUES) % 1, *shade)).hex()
    for shade, step in product(_SHADES, range(_HUES))
]
# Oklab (Ottosson, 2020), in which equal distances look equally different.
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
_TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
# A mask is see-through, so the image under it blurs its lightness more than its hue.
_WEIGHTS = (0.6, 1, 1)
# A darker colour is lost on a fluorescence image.
_LEAST_LIGHTNESS = 0.55


def _looks(colors: Collection[str]) -> NDArray[np.float64]:
    linear = (np.reshape([list(bytes.fromhex(color[1:])) for color in colors], (-1, 3)) / 255) ** 2.2
    return np.asarray(np.cbrt(linear @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB) * _WEIGHTS)


def _farthest(taken: Collection[str], count: int) -> list[str]:
    """Each in turn is the choice that lies farthest from the taken colours and from those before it."""
    looks = _looks(_CHOICES)
    nearest = np.linalg.norm(looks - _looks(taken)[:, None], axis=2).min(0, initial=np.inf)
    nearest[looks[:, 0] < _LEAST_LIGHTNESS * _WEIGHTS[0]] = -1
    chosen = []
    for _ in range(count):
        place = int(nearest.argmax())
        chosen.append(_CHOICES[place])
        nearest = np.minimum(nearest, np.linalg.norm(looks - looks[place], axis=1))
    return chosen


def color_unlike(taken: Collection[str]) -> str:
    return _farthest(taken, 1)[0]


@cache
def _in_turn() -> list[str]:
    return _farthest([], _DIFFERENT)


def default_color(class_id: int) -> str:
    """What the class gets in a project whose classes are made in order, with no colour chosen."""
    return _in_turn()[(class_id - 1) % _DIFFERENT]
