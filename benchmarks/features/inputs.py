"""Generated data sets, each of a kind that strains another part. `size` is what grows."""

import json
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import av
import numpy as np
from PIL import Image, ImageDraw
from pydicom import Dataset, uid

from fewmask_ml import masks

Size = tuple[int, int]


class DataSet(NamedTuple):
    images: Path
    labels: Sequence[Path] = ()

    def renewed(self) -> "DataSet":
        """Pads each image's file, so that no store or cache has seen it."""
        for path in self.images.iterdir():
            with path.open("ab") as file:
                file.write(bytes(2))
        return self


def _photograph(seed: int, size: Size, mask: Image.Image | None = None) -> Image.Image:
    """Grainy enough to cost what a photograph costs to decode."""
    grain = np.random.default_rng(seed).integers(40, 160, (size[1] // 6, size[0] // 6, 3), np.uint8)
    picture = Image.fromarray(grain).resize(size, Image.Resampling.BILINEAR)
    if mask is not None:
        picture.paste((210, 80, 70), mask=mask)
    return picture


def _ellipse(seed: int, size: Size) -> Image.Image:
    mask = Image.new("L", size)
    corners = np.random.default_rng(seed).uniform((0.1, 0.1, 0.6, 0.6), (0.4, 0.4, 0.9, 0.9)) * (*size, *size)
    ImageDraw.Draw(mask).ellipse(corners.tolist(), fill=255)
    return mask


def _write(
    folder: Path, count: int, draw: Callable[[int], tuple[Image.Image, Image.Image | None]]
) -> DataSet:
    images, labels = folder / "images", folder / "labels"
    for path in (images, labels):
        path.mkdir(parents=True)
    for number in range(count):
        picture, mask = draw(number)
        picture.save(images / f"{folder.name}-{number}.jpg", quality=90)
        if mask is not None:
            mask.save(labels / f"{folder.name}-{number}.png", compress_level=1)
    return DataSet(images, [labels])


def photographs(folder: Path, size: int, pixels: Size = (640, 480)) -> DataSet:
    def draw(number: int) -> tuple[Image.Image, Image.Image]:
        # Equal bytes are stored once, which would flatter the larger data set.
        mask = _ellipse(size + number, pixels)
        return _photograph(size + number, pixels, mask), mask

    return _write(folder, size, draw)


def large_photographs(folder: Path, size: int) -> DataSet:
    return photographs(folder, size, (6000, 4000))


def small_objects(count: int) -> list[masks.Rle]:
    """Discs on a 1,024 x 1,024 image."""
    disc = np.hypot(*np.mgrid[-9:10, -9:10]) < 9.5
    corners = np.random.default_rng(count).integers(0, 1000, (count, 2)).tolist()
    return [masks.encode_patch(masks.Patch(x, y, disc), 1024, 1024) for x, y in corners]


def many_objects(folder: Path, size: int) -> DataSet:
    data = _write(folder, 10, lambda number: (_photograph(size + number, (1024, 1024)), None))
    found = [(image, mask) for mask in small_objects(size) for image in range(10)]
    coco: dict[str, Any] = {
        "images": [
            {"id": n, "file_name": f"{folder.name}-{n}.jpg", "width": 1024, "height": 1024} for n in range(10)
        ],
        "categories": [{"id": 1, "name": "cell"}],
        "annotations": [
            {"id": number, "image_id": image, "category_id": 1, "segmentation": mask}
            for number, (image, mask) in enumerate(found)
        ],
    }
    (folder / "labels" / "instances.json").write_text(json.dumps(coco))
    return data


def many_classes(folder: Path, size: int) -> DataSet:
    def draw(number: int) -> tuple[Image.Image, Image.Image]:
        ids = np.random.default_rng(number).permutation(np.arange(15 * 20) * (size + 1) // (15 * 20))
        mask = Image.fromarray(ids.reshape(15, 20).astype(np.uint8)).resize(
            (640, 480), Image.Resampling.NEAREST
        )
        return _photograph(size + number, mask.size), mask

    return _write(folder, 20, draw)


def video(folder: Path, size: int) -> DataSet:
    """`size` seconds of a pan over a photograph, in H.264."""
    folder.mkdir()
    scene = np.asarray(_photograph(size, (1280, 480)))
    with av.open(folder / "pan.mp4", "w") as file:
        stream = file.add_stream("h264", rate=30, width=640, height=480, options={"preset": "ultrafast"})
        for frame in range(30 * size):
            pixels = np.ascontiguousarray(scene[:, frame % 640 :][:, :640])
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        file.mux(stream.encode())
    return DataSet(folder)


def dicom_slices(folder: Path, size: int) -> DataSet:
    """Uncompressed and 16 bits deep, as from a CT scanner."""
    folder.mkdir()
    for number in range(size):
        grey = np.asarray(_photograph(size + number, (512, 512)).convert("L"), np.uint16)
        dataset = Dataset()
        dataset.SOPClassUID = uid.CTImageStorage
        dataset.set_pixel_data(grey * 16, "MONOCHROME2", 12)
        dataset.save_as(folder / f"{number}.dcm", enforce_file_format=True)
    return DataSet(folder)


def _encoded(picture: Image.Image, kind: str) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()


def tiny_images(archive: Path, size: int) -> Path:
    """A zip of different 48 x 48 images. Every second one has a mask, so the queue has work."""
    random, mask = np.random.default_rng(size), _encoded(_ellipse(0, (48, 48)), "PNG")
    with ZipFile(archive, "w") as zipped:
        for number in range(size):
            picture = Image.fromarray(random.integers(0, 256, (4, 4, 3), np.uint8)).resize((48, 48))
            zipped.writestr(f"images/{number:06}.jpg", _encoded(picture, "JPEG"))
            if number % 2:
                zipped.writestr(f"masks/{number:06}.png", mask)
    return archive


def flat_images(archive: Path, count: int, pixels: Size) -> Path:
    """A zip of plain images that are quick to import, to make a project large."""
    shades = [_encoded(Image.new("RGB", pixels, (shade, 255 - shade, 90)), "JPEG") for shade in range(256)]
    with ZipFile(archive, "w") as zipped:
        for number in range(count):
            zipped.writestr(f"flat/{number:06}.jpg", shades[number % len(shades)])
    return archive
