"""What a deep image's values are, and the picture that a window makes of them."""

from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BaseModel

from fewmask_server.images.windowing import Pixels, Window, apply_window, choose_window, flat_value
from fewmask_server.windows.schemas import ChannelWindow, DisplayWindow

# In ImageJ's order: red, green, blue, grey, cyan, magenta and yellow. The editor has the same.
_CHANNEL_COLOURS = ((0,), (1,), (2,), (0, 1, 2), (1, 2), (0, 2), (0, 1))
_HAIRLINE = 1e-9


class Depth(BaseModel):
    window: DisplayWindow
    """The image's own."""
    needs: DisplayWindow
    """What a window that it shares with other frames must cover: its own, but less where it is blank."""
    inverted: bool = False
    """The lowest value is white."""
    unit: str | None = None

    def takes(self, window: DisplayWindow | None) -> bool:
        """An image keeps its own where the window is for another number of channels."""
        return bool(window and len(window.channels) == len(self.window.channels))


def show(
    values: Pixels,
    *,
    is_colour: bool = False,
    stated: Window | None = None,
    inverted: bool = False,
    unit: str | None = None,
) -> tuple[Image.Image, Depth | None]:
    """The picture of (H, W) or (H, W, C) values in their own window, and their depth.

    Plain 8-bit values have no depth. `stated` is the range that their file asks to be shown.

    Stains differ widely in brightness, so each channel has its own range. With `is_colour` the first three
    share one, which keeps the hues, and any others are hidden.
    """
    planes = np.atleast_3d(values)
    if values.dtype == np.uint8 and not stated and planes.shape[2] == (3 if is_colour else 1):
        levels = planes if is_colour else planes[..., 0]
        return Image.fromarray(255 - levels if inverted else levels), None
    window, needs = _own_windows(planes, is_colour, stated)
    depth = Depth(window=window, needs=needs, inverted=inverted, unit=unit)
    return Image.fromarray(draw(values, depth)), depth


def show_with_alpha(samples: Pixels) -> tuple[Image.Image, Depth | None]:
    """One with transparent parts has no depth, since a window would show what is under them."""
    values, alpha = samples[..., :-1], samples[..., -1]
    picture, depth = show(values, is_colour=values.shape[2] == 3)
    opaque = 255.0 if samples.dtype == np.uint8 else float(alpha.max()) or 1.0
    if alpha.min() == opaque:
        return picture, depth
    return Image.fromarray(np.dstack([np.asarray(picture), apply_window(alpha, (0.0, opaque))])), None


def _own_windows(
    planes: Pixels, is_colour: bool, stated: Window | None
) -> tuple[DisplayWindow, DisplayWindow]:
    own: list[ChannelWindow] = []
    needs: list[ChannelWindow] = []
    while (first := len(own)) < planes.shape[2]:
        together = planes[..., first : first + (3 if is_colour and not first else 1)]
        shown, (low, high) = not (is_colour and first), stated or choose_window(together)
        own += [ChannelWindow(low=low, high=high, shown=shown)] * together.shape[2]
        if not stated and (flat := flat_value(together)) is not None:
            low, high = flat, flat + _HAIRLINE * max(abs(flat), 1)
        needs += [ChannelWindow(low=low, high=high, shown=shown)] * together.shape[2]
    return DisplayWindow(channels=tuple(own)), DisplayWindow(channels=tuple(needs))


def draw(values: Pixels, depth: Depth, window: DisplayWindow | None = None) -> NDArray[np.uint8]:
    """(H, W) grey where one channel is shown, else (H, W, 3) with each channel in its colour."""
    planes = np.moveaxis(np.atleast_3d(values), -1, 0)
    channels = zip(planes, (window or depth.window).channels, cycle(_CHANNEL_COLOURS), strict=False)
    shown = [(plane, (each.low, each.high), colour) for plane, each, colour in channels if each.shown]
    if len(shown) == 1:
        grey = apply_window(*shown[0][:2])
        return 255 - grey if depth.inverted else grey
    result = np.zeros((*values.shape[:2], 3), np.uint8)
    for plane, its_range, primaries in shown:
        levels = apply_window(plane, its_range)
        for primary in primaries:
            np.maximum(result[..., primary], levels, out=result[..., primary])
    return result


def covering(first: DisplayWindow, second: DisplayWindow) -> DisplayWindow:
    """The narrowest window that cuts off nothing that either shows. `first`, if their channels differ."""
    if first == second or len(first.channels) != len(second.channels):
        return first
    return DisplayWindow(
        channels=tuple(
            ChannelWindow(low=min(one.low, other.low), high=max(one.high, other.high), shown=one.shown)
            for one, other in zip(first.channels, second.channels, strict=True)
        )
    )
