"""Mask files: a picture for an image, or a stack for a stack. What their values mean is settled later."""

from functools import partial

from fewmask_ml.mask_files.meanings import BACKGROUND, IGNORED
from fewmask_ml.mask_files.pixels import read_masks
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_server.exchange.importing.manifests import Manifest
from fewmask_server.exchange.importing.reading import Contribution, Reading
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.readers.parsing import require


def read(file: SourceFile, reading: Reading) -> None:
    match, manifest = reading.find(file), reading.manifests.over(file)
    frames = [reading.index.by_name[name] for _, name in sorted(match.image.frames.items())]
    matches = [match._replace(image=image) for image in frames or [match.image]]
    try:
        is_exact = manifest is not None or reading.options.masks == "instances"
        pages = list(read_masks(file.read(), reading.max_pixels, exact=is_exact, frames=len(matches)))
        require(
            len(pages) == len(matches),
            f"It has {len(pages):,} pages, but {match.image.name!r} has {len(matches):,}: give one for each.",
        )
    except Exception:
        for each in matches:
            reading.parts[each.image.name].append(Contribution(file, "masks", each))
        raise
    for each, runs in zip(matches, pages, strict=True):
        draw = partial(_draw, runs, manifest, manifest.label_files.get(file.name, "") if manifest else "")
        reading.label(file, draw, image=each, size=(runs.width, runs.height))


def _draw(runs: ValueRuns, manifest: Manifest | None, name: str, drawing: Drawing) -> None:
    if manifest is None:
        drawing.values = runs
        return
    is_numbered = manifest.head.format == "instances"
    classes = {n: each.class_id for n, each in enumerate(manifest.objects.get(name, ()), 1) if is_numbered}
    unmarked = {0: BACKGROUND} | ({} if is_numbered else {manifest.head.ignore_value: IGNORED})
    runs = runs.mapped({value: unmarked.get(value, value) for value in runs.areas()})

    def label(value: int) -> ClassRef:
        class_id = classes.get(value, value)
        return ClassRef(manifest.class_names.get(class_id), "masks", class_id)

    drawing.add_values(runs, label, runs.values if is_numbered else None)
