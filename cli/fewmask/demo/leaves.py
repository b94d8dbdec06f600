"""Generated photographs of diseased leaves, with the masks of their lesions.

The lesions have ragged edges and halos that are no part of them, and share the leaf with water drops and
shadows, so that a model has something to learn.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from fewmask_ml.masks import Mask

Field = NDArray[np.floating]
Colour = tuple[float, float, float]

WIDTH, HEIGHT = 768, 576
BLIGHT, RUST = "blight", "rust"


@dataclass(frozen=True)
class Leaf:
    picture: Image.Image
    lesions: list[tuple[str, Mask]]


def draw_leaf(seed: int) -> Leaf:
    scene = _Scene(np.random.default_rng(seed))
    scene.paint_foliage()
    free = scene.paint_blade()
    lesions = []
    for kind in [BLIGHT, *scene.random.choice([BLIGHT, RUST, RUST], scene.random.integers(1, 4))]:
        radius = scene.random.uniform(28, 58) if kind == BLIGHT else scene.random.uniform(18, 34)
        if (distance := scene.place(free, radius)) is not None:
            (scene.paint_blight if kind == BLIGHT else scene.paint_rust)(distance, radius)
            lesions.append((str(kind), distance < 1))
    for _ in range(scene.random.integers(2, 7)):
        scene.paint_drop(free)
    return Leaf(scene.photograph(), lesions)


def _ramp(values: Field, start: float, end: float) -> Field:
    """0 at `start`, rising smoothly to 1 at `end`."""
    position = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(position * position * (3 - 2 * position), np.float32)


class _Scene:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.y, self.x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
        self.canvas = np.zeros((HEIGHT, WIDTH, 3), np.float32)
        self.blade = np.zeros((HEIGHT, WIDTH), np.float32)

    def noise(self, scale: int) -> Field:
        """Smooth values of about -1 to 1, with features of `scale` pixels."""
        coarse = self.random.uniform(-1, 1, (HEIGHT // scale + 2, WIDTH // scale + 2)).astype(np.float32)
        return np.asarray(Image.fromarray(coarse).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))

    def paint(self, colour: Colour, opacity: Field) -> None:
        rows, columns = np.flatnonzero(opacity.any(1)), np.flatnonzero(opacity.any(0))
        if rows.size:
            part = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            self.canvas[part] += (np.array(colour, np.float32) - self.canvas[part]) * opacity[part][..., None]

    def paint_foliage(self) -> None:
        self.canvas[:] = (14, 34, 28)
        self.paint((44, 84, 48), _ramp(self.noise(150), -0.4, 1))
        self.paint((92, 72, 44), 0.6 * _ramp(self.noise(120), 0.2, 1))
        for _ in range(9):
            x, y, radius = self.random.uniform((0, 0, 18), (WIDTH, HEIGHT, 48)).tolist()
            self.paint((176, 204, 124), 0.16 * _ramp(np.hypot(self.x - x, self.y - y), radius, radius - 9))

    def paint_blade(self) -> Field:
        """Returns each pixel's rough distance to the leaf's edge: the room there is for a lesion."""
        angle = self.random.uniform(-0.55, 0.55) + np.pi * self.random.integers(2)
        cos, sin = float(np.cos(angle)), float(np.sin(angle))
        length, breadth, bend = self.random.uniform((340, 185, -45), (410, 235, 45)).tolist()
        x, y = self.x - WIDTH / 2, self.y - HEIGHT / 2
        along = (x * cos + y * sin) / length
        across = y * cos - x * sin + bend * (along**2 - 0.3)
        teeth = 7 * ((along * 17) % 1)
        room = breadth * (1 - along**2) * (1 - 0.32 * along) - np.abs(across)
        self.blade = _ramp(room + teeth - 4, 0, 2)
        self.paint((4, 12, 10), 0.55 * _ramp(room, -45, 5))
        self.paint((104, 132, 58), _ramp(np.abs(across), 7, 5) * (along < -0.9))
        red, green, blue = self.random.uniform((42, 108, 34), (78, 142, 62)).tolist()
        self.paint((red, green, blue), self.blade)
        self.paint((134, 176, 66), 0.45 * self.blade * _ramp(self.noise(110), -0.3, 1.2))
        rib = (along * length - 0.85 * np.abs(across) + 5 * self.noise(70)) / 74 + 0.4 * (across > 0)
        from_rib = np.abs(rib % 1 - 0.5)
        self.canvas *= (1 + self.blade * (0.2 * np.sin(rib * 2 * np.pi) * from_rib + 0.07 * np.sign(across)))[
            ..., None
        ]
        self.paint((160, 196, 104), 0.17 * self.blade * _ramp(np.abs(self.noise(11)), 0.12, 0))
        self.paint((176, 208, 120), 0.55 * self.blade * _ramp(from_rib, 0.03, 0.005))
        self.paint((190, 214, 132), 0.85 * self.blade * _ramp(np.abs(across) + 2.5 * along, 5, 2))
        in_frame = np.minimum(WIDTH / 2 - np.abs(x), HEIGHT / 2 - np.abs(y))
        return np.asarray(np.minimum(0.8 * room, in_frame), np.float32)

    def _claim(self, free: Field, radius: float) -> tuple[Field, Field] | None:
        """Offsets from a random spot with room for `radius`, which is then taken out of `free`."""
        spots = np.flatnonzero(free > radius)
        if not spots.size:
            return None
        y, x = divmod(int(self.random.choice(spots)), WIDTH)
        np.minimum(free, np.hypot(self.x - x, self.y - y) - radius, out=free)
        return self.x - x, self.y - y

    def place(self, free: Field, radius: float) -> Field | None:
        """A ragged distance from a new lesion's centre, which is 1 on its outline."""
        if (offsets := self._claim(free, 1.45 * radius)) is None:
            return None
        stretch = self.random.uniform(0.8, 1.25)
        distance = np.hypot(offsets[0] * stretch, offsets[1] / stretch) / radius
        return np.asarray(distance * (1 + 0.26 * self.noise(30) + 0.07 * self.noise(9)), np.float32)

    def paint_blight(self, distance: Field, radius: float) -> None:
        inside = _ramp(distance, 1 + 2 / radius, 1 - 2 / radius)
        self.paint((206, 196, 62), 0.8 * self.blade * _ramp(distance, self.random.uniform(1.35, 1.9), 0.95))
        self.paint((72, 46, 28), 0.92 * inside)
        self.paint(
            (158, 118, 72), _ramp(distance, 0.92, 0.2) * (0.65 + 0.25 * np.sin(distance * radius / 1.7))
        )
        self.paint((40, 26, 20), 0.5 * inside * _ramp(self.noise(4), 0.3, 0.9))

    def paint_rust(self, distance: Field, radius: float) -> None:
        inside = _ramp(distance, 1 + 3 / radius, 1 - 3 / radius)
        self.paint((168, 178, 70), 0.55 * self.blade * _ramp(distance, 1.7, 0.9))
        self.paint((204, 132, 40), 0.75 * inside)
        self.paint((150, 58, 22), 0.85 * inside * _ramp(self.noise(4) - 0.5 * distance, -0.35, 0.2))

    def paint_drop(self, free: Field) -> None:
        radius = self.random.uniform(7, 19)
        if (offsets := self._claim(free, 1.3 * radius)) is None:
            return
        x, y = offsets[0] / radius, offsets[1] / radius
        inside = _ramp(np.hypot(x, y), 1.04, 0.92)
        self.paint((10, 34, 16), 0.45 * (1 - inside) * _ramp(np.hypot(x - 0.2, y - 0.3), 1.25, 0.8))
        self.paint((18, 58, 28), 0.5 * inside * _ramp(x + y, 0.3, -1.2))
        self.paint((196, 232, 150), 0.55 * inside * _ramp(x + y, 0, 1.3))
        self.paint((255, 255, 255), 0.9 * _ramp(np.hypot(x + 0.35, y + 0.4), 0.25, 0.08))

    def photograph(self) -> Image.Image:
        light = self.random.uniform(0.9, 1.12) + 0.16 * self.noise(260) + 0.025 * self.noise(2)
        pixels = np.clip(self.canvas * light[..., None], 0, 255).astype(np.uint8)
        return Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.5))
