"""Predictions as label images or measurements, by the writers that exports use."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import PIL.Image

from fewmask.client import exports
from fewmask.client.predicted_files import Question
from fewmask_ml import masks
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.exchange.exporting.archive import Archive
from fewmask_server.exchange.exporting.manifest_file import write_manifest
from fewmask_server.exchange.formats.interface import Page
from fewmask_server.exchange.formats.registry import WRITERS
from fewmask_server.exchange.manifest import ManifestClass, ManifestHead
from fewmask_server.exchange.schemas import ExportOptions
from fewmask_server.projects.schemas import ClassOut


def write_objects(
    replies: Iterable[tuple[Question, dict[str, Any]]],
    project: str,
    classes: list[ClassOut],
    options: ExportOptions,
    out_dir: Path,
) -> list[Path]:
    """From the JSON that `/predict` gave for each picture. Returns the files, by name."""
    described = [ManifestClass(id=each.id, name=each.name, color=each.color) for each in classes]
    out_dir.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out_dir, prefix=".fewmask-") as scratch:
        zipped = Path(scratch) / "predictions.zip"
        with zipped.open("wb") as file, Archive(file) as archive:
            writer = WRITERS[options.format](archive, described, options)
            for number, (question, reply) in enumerate(replies):
                if options.format == "instances":
                    reply = _on_stored_pixels(question, reply)
                writer.add(_page(number, question, reply, writer.names))
            writer.finish()
            names = sorted(archive.checksums())
            # Under a name of their own, so that they never replace the project's labels.
            head = ManifestHead(
                project=f"{project} (predictions)",
                format=options.format,
                suggestions=True,
                classes=described,
                ignore_value=writer.ignore_value,
            )
            write_manifest(archive, head, archive.scratch())
        exports.unpack(zipped, out_dir)
    return [out_dir / name for name in names]


def _on_stored_pixels(question: Question, reply: dict[str, Any]) -> dict[str, Any]:
    if not (frame := question.frame) or frame.orientation == 1:
        return reply
    pictures = (PIL.Image.fromarray(masks.decode(found["mask"])) for found in reply["objects"])
    objects = [
        found | {"mask": masks.encode(np.array(frame.turned_back(picture)))}
        for found, picture in zip(reply["objects"], pictures, strict=True)
    ]
    width, height = frame.turned_back(PIL.Image.new("1", (reply["width"], reply["height"]))).size
    return reply | {"objects": objects, "width": width, "height": height}


def _page(number: int, question: Question, reply: dict[str, Any], classes: dict[int, str]) -> Page:
    objects = [
        AnnotatedObject(id=str(place), class_id=found["class_id"], mask=found["mask"], state="suggested")
        for place, found in enumerate(reply["objects"])
        if found["class_id"] in classes
    ]
    width, height = reply["width"], reply["height"]
    page = Page(
        number, question.name, question.stem, width, height, "train", objects, None, [], True, question.raw
    )
    page.frame = question.frame.place if question.frame else None
    return page
