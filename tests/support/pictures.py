"""Generated images with known masks."""

from io import BytesIO

import numpy as np
from PIL import Image

from fewmask_ml import masks


def blob(seed, width=96, height=64):
    """The pixels and mask of a red ellipse on a noisy ground. Each seed gives other bytes."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width]
    centre, radius = random.uniform(0.35, 0.65, 2), random.uniform(0.15, 0.3, 2)
    mask = ((x / width - centre[0]) / radius[0]) ** 2 + ((y / height - centre[1]) / radius[1]) ** 2 < 1
    colours = np.where(mask[..., None], (210, 60, 50), random.uniform(40, 120, 3))
    return (colours + random.normal(0, 8, colours.shape)).clip(0, 255).astype(np.uint8), mask


def encoded(picture, kind="PNG", **options):
    """The file of an array or a Pillow image."""
    file = BytesIO()
    (picture if isinstance(picture, Image.Image) else Image.fromarray(picture)).save(file, kind, **options)
    return file.getvalue()


def gradient():
    """80 x 48, smooth enough for lossy formats, and different when turned or flipped."""
    y, x = np.mgrid[:48, :80]
    return np.dstack([x * 255 // 79, y * 255 // 47, (x + y) * 2]).astype(np.uint8)


def noise(seed, width, height):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def rectangle(x0, y0, x1, y1, width=96, height=64):
    """A run-length mask."""
    return masks.encode_patch(masks.Patch(x0, y0, np.ones((y1 - y0, x1 - x0), bool)), height, width)


def write_data_set(folder, count, width=96, height=64, first_seed=0):
    """Fills `folder/images` and `folder/masks` (0 or 255), and returns the two."""
    images, labels = folder / "images", folder / "masks"
    images.mkdir(parents=True, exist_ok=True)
    labels.mkdir(exist_ok=True)
    for seed in range(first_seed, first_seed + count):
        pixels, mask = blob(seed, width, height)
        Image.fromarray(pixels).save(images / f"{seed:04}.png")
        Image.fromarray(mask.astype(np.uint8) * 255).save(labels / f"{seed:04}.png")
    return images, labels


def stack(count, seed=0):
    """A TIFF with a blob on each page."""
    first, *others = (Image.fromarray(blob(seed + page)[0]) for page in range(count))
    buffer = BytesIO()
    first.save(buffer, "TIFF", save_all=True, append_images=others)
    return buffer.getvalue()
