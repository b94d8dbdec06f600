"""Pools from arrays or folders, for use without a server."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from fewmask_ml.errors import CannotTrain, InvalidMask
from fewmask_ml.inference import Picture
from fewmask_ml.mask_files.meanings import BACKGROUND, IGNORED, Meanings, Survey
from fewmask_ml.mask_files.pixels import read_masks
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.mask_files.values import COLOUR
from fewmask_ml.masks import Pixels, bounding_box, interior_point
from fewmask_ml.pool import LabelledObject, Pool, Sample

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}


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
    if mask is None:
        return sample
    if mask.ndim != 2:
        raise CannotTrain(f"The mask is {mask.shape}. Give class ids, height x width.")
    runs = ValueRuns.of(mask)
    table = {value: IGNORED if value == ignore else value or BACKGROUND for value in runs.areas()}
    return _with_mask(sample, runs, Meanings("classes", table), "The mask")


def samples_from_folders(
    images: Path,
    masks: Path,
    *,
    kind: Literal["classes", "instances"] | None = None,
    background: int | None = None,
    ignore: int | Literal["none"] | None = None,
) -> list[Sample]:
    """Each image that has a PNG of its own relative name in `masks`. Pixels are read when needed.

    Masks are read as an import reads them. `kind`, `background` and `ignore` are its `--masks`,
    `--background` and `--ignore`. A binary set and numbered objects are class 1. Otherwise values are class
    ids. Several colours are refused, because they have no ids.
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
    survey = Survey(_read_mask(mask, exact=kind == "instances") for _, mask in pairs)
    meanings = survey.meanings(background, ignore, kind)
    if meanings.doubt:
        raise CannotTrain(f"{masks} can be read in two ways. {meanings.doubt}")
    samples = []
    for path, mask in pairs:
        load: Callable[[], Pixels] = partial(read_image, path)
        with Image.open(path) as image:
            turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            width, height = image.size[::-1] if turned else image.size
        sample = Sample(str(path), width, height, load, complete=True)
        samples.append(_with_mask(sample, _read_mask(mask, exact=kind == "instances"), meanings, str(mask)))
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


def _read_mask(path: Path, *, exact: bool) -> ValueRuns:
    try:
        return next(read_masks(path.read_bytes(), exact=exact))
    except InvalidMask as error:
        raise CannotTrain(f"{path} cannot be used. {error}") from error


def _with_mask(sample: Sample, mask: ValueRuns, meanings: Meanings, name: str) -> Sample:
    size, needed = (mask.height, mask.width), (sample.height, sample.width)
    if size != needed:
        raise CannotTrain(f"{name} is {size}, but its image is {needed}. Resize it.")
    runs = meanings.of(mask)
    found = runs.masks(runs.values if meanings.kind == "instances" else runs.regions())
    objects = [
        LabelledObject((value or 1) if meanings.kind == "classes" else 1, mask=rle)
        for value, rle in sorted(found, key=lambda pair: pair[0])
    ]
    if any(each.class_id >= COLOUR for each in objects):
        raise CannotTrain(f"The masks have several colours, as in {name}. Save them as PNGs of class ids.")
    ignored = runs.mask_where(runs.values == IGNORED)
    return replace(sample, objects=[*objects, *sample.objects], ignore=ignored)
