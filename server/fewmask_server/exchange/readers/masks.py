"""Mask files: a picture for an image, a stack or a volume for a sequence. What their values mean is settled
later, unless the file or its manifest says."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from fewmask_ml.mask_files.meanings import BACKGROUND, IGNORED
from fewmask_ml.mask_files.pixels import read_masks
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.manifests import Manifest
from fewmask_server.exchange.importing.pairing import Match
from fewmask_server.exchange.importing.reading import Reading, StackPage
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.importing.stack_pairing import Target
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.manifest import TURNED_COMMENT
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.readers.parsing import require
from fewmask_server.exchange.readers.stacks import Pages, stack_pages, volume_pages
from fewmask_server.exchange.stacks import Stack
from fewmask_server.images.names import VOLUME_SUFFIXES
from fewmask_server.images.volumes.grid import Turn
from fewmask_server.images.volumes.reading import open_volume
from fewmask_server.images.volumes.volume import Segment, Volume

_BY_POSITION = "Label volumes named after no volume were given to the one that they lie on: {count}."


def read(file: SourceFile, reading: Reading) -> None:
    is_exact = reading.manifests.over(file) is not None or reading.options.masks == "instances"
    if suffix(file.name) in VOLUME_SUFFIXES:
        with file.open() as stream:
            labels = open_volume(stream)
            labels.check_limits(reading.max_pixels)
            target, match = _volume_of(file, labels, reading)
            pages = volume_pages(labels, target, exact=is_exact or bool(labels.segments))
            _label_frames(file, reading, target, match, pages, labels.segments)
        return
    target_or_none, match = _image_of(file, reading)
    if target_or_none:
        pages = stack_pages(file.read(), target_or_none, reading.max_pixels, exact=is_exact)
        _label_frames(file, reading, target_or_none, match, pages)
        return
    try:
        runs, *more = read_masks(data := file.read(), reading.max_pixels, exact=is_exact)
        require(
            not more, f"It has {len(more) + 1:,} pages, but {match.image.name!r} has 1: give one for each."
        )
    except Exception:
        reading.withdraw(file, match)
        raise
    manifest = reading.manifests.over(file)
    draw = partial(_draw, runs, manifest, manifest.label_files.get(file.name, "") if manifest else "")
    is_on_view = TURNED_COMMENT.encode() in data
    reading.label(file, draw, image=match, size=(runs.width, runs.height), is_on_view=is_on_view)


def _image_of(file: SourceFile, reading: Reading) -> tuple[Target | None, Match]:
    """A sequence of several files, such as a DICOM series, is no image, but a TIFF may be named after it."""
    manifest = reading.manifests.over(file)
    if manifest and file.name in manifest.pages:
        return reading.find_stack(file)
    try:
        match = reading.find(file)
    except BadInput:
        with suppress(BadInput):
            if suffix(file.name) in (".tif", ".tiff"):
                return reading.find_stack(file)
        raise
    if match.image.is_dicom and (frames := match.image.frames):
        # Its pages follow the file's frames, whatever order their positions have.
        in_file = dict(enumerate(name for _, name in sorted(frames.items())))
        return Target(Stack(match.image.name, "stack", (0, 0, len(in_file))), in_file), match
    return None if match.image.width else reading.stacks.by_name.get(match.image.name), match


def _volume_of(file: SourceFile, labels: Volume, reading: Reading) -> tuple[Target, Match]:
    try:
        target, match = reading.find_stack(file)
    except BadInput as error:
        if not (found := reading.stacks.under(file.name, labels)):
            cure = " If it is itself an image, give --as-images." * (file.role == "auto")
            raise BadInput(error.detail + cure) from None
        reading.reporter.note(_BY_POSITION)
        return found
    return reading.stacks.among_namesakes(target, labels), match


def _label_frames(
    file: SourceFile,
    reading: Reading,
    target: Target,
    match: Match,
    pages: Pages,
    segments: Sequence[Segment] = (),
) -> None:
    """All of them or, if the file turns out to be bad, none."""
    name, manifest = target.stack.name, reading.manifests.over(file)
    require(target.frames, f"The image {name!r} was left out: import it, then import these labels again.")
    listed = manifest.pages.get(file.name) if manifest else None
    images = {position: reading.index.by_name[image] for position, image in target.frames.items()}
    if target.stack.kind == "volume" or target.stack.to_stored != Turn():  # The pages come turned already.
        images = {
            position: image._replace(orientation=1, is_dicom=False) for position, image in images.items()
        }
    matches = {
        position: match._replace(image=image)
        for position, image in images.items()
        if listed is None or position in listed  # The rest were 0 only because nobody had labelled them.
    }
    labels = _segment_labels(segments)
    try:
        for position, layers in pages:
            if position not in matches:
                continue
            image = matches[position].image.name
            if manifest and listed:
                manifest.describe(image, listed[position])
            draw: Callable[[Drawing], None] = partial(_draw, layers[0], manifest, image)
            if segments:
                draw = partial(_draw_segments, layers, labels)
            page = None if manifest and manifest.is_numbered else StackPage(name, position)
            reading.label(
                file, draw, image=matches[position], size=(layers[0].width, layers[0].height), page=page
            )
    except Exception:
        for each in matches.values():
            reading.withdraw(file, each)
        raise
    reading.declare(labels.values())


def _segment_labels(segments: Sequence[Segment]) -> dict[tuple[int, int], ClassRef]:
    """By layer and value. A value can be a class's id only where there is one layer."""
    is_layered = any(segment.layer for segment in segments)
    return {
        (layer, value): ClassRef(name) if is_layered else ClassRef(name, "masks", value)
        for name, layer, value in segments
    }


def _draw_segments(
    layers: Sequence[ValueRuns], labels: dict[tuple[int, int], ClassRef], drawing: Drawing
) -> None:
    for layer, runs in enumerate(layers):
        own = {value: labels.get((layer, value), ClassRef(None, "masks", value)) for value in runs.areas()}
        drawing.add_values(runs.mapped({value: value or BACKGROUND for value in own}), own.__getitem__, None)


def _draw(runs: ValueRuns, manifest: Manifest | None, name: str, drawing: Drawing) -> None:
    if manifest is None:
        drawing.values = runs
        return
    listed = manifest.objects.get(name, ()) if manifest.is_numbered else ()
    classes = {each.value or number: each.class_id for number, each in enumerate(listed, 1)}
    unmarked = {0: BACKGROUND} | ({} if manifest.is_numbered else {manifest.head.ignore_value: IGNORED})
    runs = runs.mapped({value: unmarked.get(value, value) for value in runs.areas()})

    def label(value: int) -> ClassRef:
        class_id = classes.get(value, value)
        return ClassRef(manifest.class_names.get(class_id), "masks", class_id)

    drawing.add_values(runs, label, runs.values if manifest.is_numbered else None)
