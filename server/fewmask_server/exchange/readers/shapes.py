"""Outlines to pixels. Tools disagree about the pixels on an edge, so each format uses its own tool's way."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as coco_mask

from fewmask_ml import masks
from fewmask_ml.geometry import Box, Window, enclosing
from fewmask_ml.masks import Patch
from fewmask_server.exchange.labels import Drawing
from fewmask_server.exchange.readers.parsing import require

Vertex = tuple[float, float]
Outline = Sequence[Vertex]

_ELLIPSE_VERTICES = 180


def pairs(numbers: Sequence[float]) -> list[Vertex]:
    require(len(numbers) % 2 == 0, "Its coordinates are not pairs of x and y: correct them.")
    return list(zip(numbers[0::2], numbers[1::2], strict=True))


def fill_coco(outlines: Sequence[Outline], drawing: Drawing) -> Patch:
    """As pycocotools does: vertices are on a continuous plane, and a pixel is in if its middle is."""
    for outline in outlines:
        _check_polygon(outline, drawing)
    flat = [[number for vertex in outline for number in vertex] for outline in outlines]
    merged = coco_mask.merge(coco_mask.frPyObjects(flat, drawing.height, drawing.width))
    return masks.decode_patch({"size": [drawing.height, drawing.width], "counts": merged["counts"].decode()})


def fill_opencv(outline: Outline, drawing: Drawing) -> Patch:
    """As YOLO's tools do: vertices are pixels, and the outline belongs to the object."""
    import cv2

    _check_polygon(outline, drawing)
    window = _surroundings(outline, 2, drawing)
    pixels = np.zeros((window.height, window.width), np.uint8)
    cv2.fillPoly(pixels, [(np.rint(outline) - (window.x0, window.y0)).astype(np.int32)], (1,))
    return Patch(window.x0, window.y0, pixels.view(bool))


def draw_pillow(
    outline: Outline,
    margin: float,
    drawing: Drawing,
    draw: Callable[[ImageDraw.ImageDraw, list[Vertex]], None],
) -> Patch:
    """As LabelMe does. `draw` gets the outline moved onto a canvas that reaches `margin` beyond it."""
    _check_reach(outline, drawing)
    window = _surroundings(outline, margin + 2, drawing)
    canvas = Image.new("L", (window.width, window.height))
    draw(ImageDraw.Draw(canvas), [(x - window.x0, y - window.y0) for x, y in outline])
    return Patch(window.x0, window.y0, np.asarray(canvas, bool))


def with_boxes(patches: list[Patch], boxes: Sequence[Box], drawing: Drawing) -> list[Patch]:
    """A box in an object's group is a part of it, unless it only lies round the object's outlines."""
    whole, parts = masks.union(patches), list(patches)
    for box in boxes:
        window = Window.covering(box).overlap(Window(0, 0, drawing.width, drawing.height))
        if window and 2 * np.count_nonzero(whole.crop(window)) < np.count_nonzero(whole.pixels):
            parts.append(Patch(window.x0, window.y0, np.ones((window.height, window.width), bool)))
    return parts


def ellipse(centre: Vertex, radii: Vertex, degrees: float) -> list[Vertex]:
    angles = (2 * math.pi * step / _ELLIPSE_VERTICES for step in range(_ELLIPSE_VERTICES))
    outline = [(centre[0] + radii[0] * math.cos(a), centre[1] + radii[1] * math.sin(a)) for a in angles]
    return _rotated(outline, centre, degrees)


def upright_box(box: Box, pivot: Vertex, degrees: float) -> Box:
    """The upright box round one that was rotated clockwise."""
    if not degrees:
        return box
    x0, y0, x1, y1 = box
    return enclosing(
        (x, y, x, y) for x, y in _rotated([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], pivot, degrees)
    )


def _rotated(outline: Outline, pivot: Vertex, degrees: float) -> list[Vertex]:
    turn, origin = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees))), complex(*pivot)
    moved = ((complex(*vertex) - origin) * turn + origin for vertex in outline)
    return [(vertex.real, vertex.imag) for vertex in moved]


def _check_polygon(outline: Outline, drawing: Drawing) -> None:
    require(len(outline) >= 3, "The polygon has fewer than three corners: draw it again.")
    _check_reach(outline, drawing)


def _check_reach(outline: Outline, drawing: Drawing) -> None:
    """Rasterisers spend time and memory on every pixel of an outline, inside the image or not."""
    reach = 2 * max(drawing.width, drawing.height, 500)
    require(
        all(abs(x) <= reach and abs(y) <= reach for x, y in outline),
        f"It reaches far outside the {drawing.width} x {drawing.height} image: check its units.",
    )


def _surroundings(outline: Outline, margin: float, drawing: Drawing) -> Window:
    around = Window.covering(enclosing((x - margin, y - margin, x + margin, y + margin) for x, y in outline))
    return around.overlap(Window(0, 0, drawing.width, drawing.height)) or Window(0, 0, 1, 1)
