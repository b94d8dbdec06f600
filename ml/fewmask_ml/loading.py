"""Pools from arrays or folders, for use without a server."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from fewmask_ml.errors import CannotTrain, InvalidMask
from fewmask_ml.inference import Picture
from fewmask_ml.mask_files.levels import MaskPixels
from fewmask_ml.mask_files.meanings import Meaning, Meanings
from fewmask_ml.mask_files.pixels import is_lossy, mask_pixels
from fewmask_ml.mask_files.values import COLOUR
from fewmask_ml.masks import Pixels, bounding_box, encode, encode_patch, interior_point, regions
from fewmask_ml.pool import LabelledObject, Pool, Sample

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_IGNORED = -1
_IDS = {Meaning.BACKGROUND: 0, Meaning.OBJECT: 1, Meaning.IGNORED: _IGNORED}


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

    Masks are read as an import reads them. A binary set is class 1. Otherwise values are class ids: 0 is
    background, and 255 is ignored. Several colours are refused, because they have no ids.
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
    meanings = Meanings()
    for _, mask in pairs:
        found = _read_mask(mask)
        meanings.see(found.values, lossy=found.lossy)
    samples = []
    for path, mask in pairs:
        load: Callable[[], Pixels] = partial(read_image, path)
        with Image.open(path) as image:
            turned = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            width, height = image.size[::-1] if turned else image.size
        sample = Sample(str(path), width, height, load, complete=True)
        samples.append(_with_mask(sample, _class_ids(mask, meanings), _IGNORED, str(mask)))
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


def _read_mask(path: Path) -> MaskPixels:
    data = path.read_bytes()
    with Image.open(BytesIO(data)) as image:
        try:
            return mask_pixels(ImageOps.exif_transpose(image), lossy=is_lossy(image, data))
        except InvalidMask as error:
            raise CannotTrain(f"{path} cannot be used. {error}") from error


def _class_ids(path: Path, meanings: Meanings) -> NDArray[np.int32]:
    mask = _read_mask(path)
    ids = np.zeros(mask.pixels.shape, np.int32)
    for value in mask.values:
        meaning = meanings.of(value)
        class_id = _IDS[meaning] if isinstance(meaning, Meaning) else meaning
        if class_id >= COLOUR:
            raise CannotTrain(
                f"The masks have several colours, as in {path}. Save them as PNGs of class ids."
            )
        ids[mask.pixels == value] = class_id
    return ids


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
