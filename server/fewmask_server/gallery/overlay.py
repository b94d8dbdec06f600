"""A small transparent picture of an image's labels. Its cost does not grow with the image."""

from collections.abc import Iterable, Mapping
from io import BytesIO

import numpy as np
import PIL.Image
from PIL import ImageColor, ImageDraw

from fewmask_ml.masks import Mask, Rle, bounding_box
from fewmask_ml.runlength import unpack
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.images.files import THUMBNAIL_SIDE

_CONFIRMED_FILL, _SUGGESTED_FILL = 110, 45
_POINT_RADIUS = 4


def draw_overlay(
    objects: Iterable[AnnotatedObject], colors: Mapping[int, str], width: int, height: int
) -> bytes:
    """Confirmed masks have a solid edge, suggested ones a dashed edge and a paler fill."""
    scale = THUMBNAIL_SIDE / max(width, height)
    canvas = np.zeros((max(1, round(height * scale)), max(1, round(width * scale)), 4), np.uint8)
    weak = []
    for item in objects:
        color = ImageColor.getrgb(colors[item.class_id])[:3]
        if item.mask is not None:
            _paint_mask(canvas, item.mask, color, item.is_confirmed)
        if item.is_weak:
            weak.append((item, color))
    picture = PIL.Image.fromarray(canvas)
    pen = ImageDraw.Draw(picture)
    for item, color in weak:
        if item.box is not None:
            pen.rectangle([side * scale for side in item.box], outline=color, width=2)
        for x, y, positive in item.points:
            if positive:
                pen.circle((x * scale, y * scale), _POINT_RADIUS, fill=color, outline="white")
    encoded = BytesIO()
    picture.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def _paint_mask(
    canvas: np.typing.NDArray[np.uint8], rle: Rle, color: tuple[int, ...], confirmed: bool
) -> None:
    box = bounding_box(rle)
    if box is None:
        return
    height, width = rle["size"]
    rows, ys = _samples(box.y0, box.y1, height, canvas.shape[0])
    columns, xs = _samples(box.x0, box.x1, width, canvas.shape[1])
    inside = np.searchsorted(np.cumsum(unpack(rle)), xs * height + ys[:, None], side="right") % 2 == 1
    region = canvas[rows, columns]
    region[inside] = (*color, _CONFIRMED_FILL if confirmed else _SUGGESTED_FILL)
    edge = inside & ~_eroded(_eroded(inside))
    if not confirmed:
        edge &= np.indices(edge.shape).sum(0) // 5 % 2 == 0
    region[edge] = (*color, 255)


def _samples(start: int, stop: int, full: int, small: int) -> tuple[slice, np.typing.NDArray[np.int64]]:
    """The small pixels that cover start..stop, and for each the full-size pixel that stands for it."""
    first, end = start * small // full, -(-stop * small // full)
    centres = (2 * np.arange(first, end) + 1) * full // (2 * small)
    return slice(first, end), centres.clip(start, stop - 1)


def _eroded(mask: Mask) -> Mask:
    inner = np.zeros_like(mask)
    inner[1:-1, 1:-1] = mask[1:-1, 1:-1] & mask[:-2, 1:-1] & mask[2:, 1:-1] & mask[1:-1, :-2] & mask[1:-1, 2:]
    return inner
