"""What an export calls each image and its label files."""

from dataclasses import dataclass

from fewmask_server.exchange.formats.interface import Writer
from fewmask_server.exchange.manifest import MANIFEST
from fewmask_server.exchange.names import suffix, unique_stems
from fewmask_server.images.files import JPEG, PNG
from fewmask_server.images.names import MAX_PART_BYTES, with_mark

_VIEW_SUFFIXES = {JPEG: (".jpg", ".jpeg"), PNG: (".png",)}


@dataclass(frozen=True)
class FileNames:
    stem: str
    file_name: str


def choose_names(images: list[tuple[int, str, str]], writer: Writer) -> dict[int, FileNames]:
    """Chosen among all of the project's images, so that labelling one more renames no other's file."""
    images = [(image_id, _usable(image_id, name, writer), view_type) for image_id, name, view_type in images]
    # Without regard to case, as on the disks of Windows and macOS.
    owners = {name.casefold(): image_id for image_id, name, _ in reversed(images)}
    # The first keeps an image called `manifest` from taking the manifest's own file.
    reserved = [MANIFEST] if writer.options.format == "labelme" else []
    stems = unique_stems(reserved + [name for _, name, _ in images])[len(reserved) :]
    names = {}
    for (image_id, name, view_type), stem in zip(images, stems, strict=True):
        file_name = _view_name(name, view_type) if writer.options.images else name
        if writer.options.images and writer.pairs_by_stem:
            file_name = stem + file_name[-len(suffix(file_name)) :]
        elif writer.options.images:
            while owners.setdefault(file_name.casefold(), image_id) != image_id:
                file_name += suffix(file_name)
        names[image_id] = FileNames(stem, file_name)
    return names


def _usable(image_id: int, name: str, writer: Writer) -> str:
    """Images that were restored from the trash by the first releases can have names that no disk holds."""
    if len(name.rpartition("/")[2].encode()) > MAX_PART_BYTES:
        name = with_mark(name, f"~{image_id}")
    return writer.spelt(name) if writer.options.images else name


def _view_name(name: str, view_type: str) -> str:
    """The view is what gets exported: labels line up with it in any program, and it has no DICOM header."""
    suffixes = _VIEW_SUFFIXES[view_type]
    return name if suffix(name) in suffixes else name + suffixes[0]
