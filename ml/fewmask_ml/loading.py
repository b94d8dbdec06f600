"""Pools from arrays or folders, for use without a server."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from fewmask_ml.errors import CannotTrain
from fewmask_ml.inference import Picture
from fewmask_ml.masks import Pixels, bounding_box, encode, encode_patch, interior_point, regions
from fewmask_ml.pool import LabelledObject, Pool, Sample

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_IGNORE = 255
_LEAST_FLAT_SHARE = 0.1


def sample_from_arrays(
    image: Pixels,
    mask: NDArray[np.integer] | NDArray[np.bool_] | None = None,
    objects: Sequence[LabelledObject] = (),
    ignore: int | None = None,
) -> Sample:
    """A complete image. `mask` holds class ids, with 0 for background; `objects` adds boxes and points."""
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
        raise CannotTrain(f"The image is {image.dtype} {image.shape}. Give uint8 RGB, height x width x 3.")
    picture = Picture.of_array(image)
    sample = Sample(picture.key, picture.width, picture.height, picture.load, objects, complete=True)
    return sample if mask is None else _with_mask(sample, mask, ignore, "The mask")


def samples_from_folders(images: Path, masks: Path) -> list[Sample]:
    """Each image that has a PNG of its own relative name in `masks`. Pixels are read when needed.

    Masks in black and white are one class, with or without soft edges. Otherwise values are class ids: 0 is
    background, and 255 is ignored.
    """
    pairs = [
        (path, mask)
        for path in sorted(images.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and (mask := masks / path.relative_to(images).with_suffix(".png")).exists()
    ]
    if not pairs:
        raise CannotTrain(
            f"No image in {images} has a mask in {masks}. Name each mask as its image, with .png."
        )
    if len({mask for _, mask in pairs}) < len(pairs):
        raise CannotTrain(
            f"Two images in {images} differ only in their suffix, and so share a mask. Rename one."
        )
    binary = all(np.isin(np.unique(_read_mask(mask)), (0, _IGNORE)).all() for _, mask in pairs)
    samples = []
    for path, mask in pairs:
        load: Callable[[], Pixels] = partial(read_image, path)
        with Image.open(path) as image:
            turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            width, height = image.size[::-1] if turned else image.size
        sample = Sample(str(path), width, height, load, complete=True)
        values = _read_mask(mask)
        samples.append(_with_mask(sample, values > 0 if binary else values, _IGNORE, str(mask)))
    return samples


def pool_of(samples: Sequence[Sample], held_out: Sequence[Sample] = ()) -> Pool:
    return Pool(samples, sorted({each.class_id for sample in samples for each in sample.objects}), held_out)


def weakened(sample: Sample, keep: Literal["box", "point"]) -> Sample:
    """Only the tight box, or the deepest point, of each mask: for trying a method on a full data set."""
    objects = []
    for each in sample.objects:
        if not each.mask:
            objects.append(each)
        elif keep == "box" and (box := bounding_box(each.mask)):
            objects.append(LabelledObject(each.class_id, box=box))
        elif point := interior_point(each.mask):
            objects.append(LabelledObject(each.class_id, points=[point]))
    return replace(sample, objects=objects)


def read_image(path: Path) -> Pixels:
    """Upright RGB."""
    with Image.open(path) as image:
        if image.mode.startswith(("I", "F")):
            raise CannotTrain(f"{path} has more than 8 bits. Scale it to uint8, and use sample_from_arrays.")
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))


def _read_mask(path: Path) -> NDArray[np.integer]:
    with Image.open(path) as image:
        values = np.asarray(ImageOps.exif_transpose(image))
    if values.ndim == 3:
        values = _grey(values, path)
    if values.dtype == bool or _has_soft_edges(values):
        return np.where(values > values.max() / 2, 255, 0).astype(np.uint8)
    return values


def _grey(channels: NDArray[np.uint8], path: Path) -> NDArray[np.uint8]:
    """What is transparent is background, and a shape may be drawn in nothing but opacity."""
    colours = channels[..., : 3 if channels.shape[2] > 2 else 1]
    opacity = channels[..., -1] if channels.shape[2] % 2 == 0 else np.full_like(channels[..., 0], 255)
    shown = opacity > opacity.max() / 2
    if (colours != colours[..., :1])[shown].any():
        raise CannotTrain(f"{path} is in colour. Save masks as grey or palette PNGs of class ids.")
    grey = colours[..., 0] * shown
    return np.asarray(grey if grey.any() or shown.all() else shown * 255, np.uint8)


def _has_soft_edges(values: NDArray[np.integer]) -> bool:
    """Beside white there are several light greys that fill no area, as a class would."""
    light = (values > 127) & (values < 255)
    if values.max() != 255 or len(np.unique(values[light])) < 2:
        return False
    corner = values[:-1, :-1]
    flat = (corner == values[1:, :-1]) & (corner == values[:-1, 1:]) & (corner == values[1:, 1:])
    return bool(np.count_nonzero(flat & light[:-1, :-1]) < _LEAST_FLAT_SHARE * np.count_nonzero(light))


def _with_mask(
    sample: Sample, mask: NDArray[np.integer] | NDArray[np.bool_], ignore: int | None, name: str
) -> Sample:
    if mask.shape != (sample.height, sample.width):
        raise CannotTrain(
            f"{name} is {mask.shape}, but its image is {(sample.height, sample.width)}. Resize it."
        )
    values = [int(value) for value in np.unique(mask) if value]
    objects = [
        LabelledObject(value, mask=encode_patch(region, sample.height, sample.width))
        for value in values
        if value != ignore
        for region in regions(mask == value)
    ]
    ignored = encode(mask == ignore) if ignore in values else None
    return replace(sample, objects=[*objects, *sample.objects], ignore=ignored)
