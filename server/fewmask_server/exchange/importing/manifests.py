"""What the manifests of our own exports add to their files: names, class ids and completeness."""

import posixpath
from collections.abc import Sequence

from fewmask_server.annotations.schemas import Region
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.manifest import (
    MANIFEST,
    ManifestClass,
    ManifestHead,
    ManifestImage,
    ManifestObject,
)
from fewmask_server.exchange.readers.parsing import json_head, json_items, json_keys
from fewmask_server.images.names import clean_name


class Manifest:
    def __init__(self, file: SourceFile) -> None:
        head = json_head(file, "images")
        if head["fewmask_manifest"] != 1:
            raise BadInput("The export comes from a newer Fewmask: upgrade this one.")
        self.head = ManifestHead.model_validate(head)
        self.class_names = {entry.id: entry.name for entry in self.head.classes}
        self.image_files: dict[str, str] = {}
        """From a path in the import to the name that the image had."""
        self.label_files: dict[str, str] = {}
        self.label_names: dict[str, str] = {}
        self.incomplete: set[str] = set()
        self.turned: set[str] = set()
        self.regions: dict[str, list[Region]] = {}
        self.objects: dict[str, list[ManifestObject]] = {}
        """Of the images whose label files cannot be read rightly without them."""
        self.pages: dict[str, dict[int, ManifestImage]] = {}
        """Of each label file that holds a sequence, by position."""
        self.frames: dict[str, dict[int, str]] = {}
        """What label files call each sequence's images, by their frame numbers."""
        self.is_numbered = self.head.format in ("instances", "instance-stacks")
        self.is_by_class = self.head.format in ("masks", "nifti", "class-stacks")
        """Its files have joined touching objects, and parted those in several pieces."""
        is_stacked = self.head.format in ("nifti", "class-stacks", "instance-stacks")
        for image in map(ManifestImage.model_validate, json_items(file, "images.item")):
            paths, name = [posixpath.join(file.folder, path) for path in image.label_files], image.name
            if is_stacked:
                name = image.image_file.removeprefix("images/") if image.image_file else image.sequence or ""
                self.pages.setdefault(paths[0], {})[image.position or 0] = image
            name = clean_name(name)
            if image.image_file:
                self.image_files[posixpath.join(file.folder, image.image_file)] = name
            self.label_files.update(dict.fromkeys(paths, name))
            if not is_stacked:
                self.label_names[image.label_name] = name
                if image.sequence and image.frame is not None:
                    self.frames.setdefault(image.sequence, {})[image.frame] = image.label_name
                self.describe(name, image)

    def describe(self, name: str, image: ManifestImage) -> None:
        """Says that the entry is of the image with this name. A sequence's frames may have got other ones."""
        has_suggestions = any(each.state == "suggested" for each in image.objects)
        if image.turned:
            self.turned.add(name)
        if image.regions:
            self.regions[name] = image.regions
        if has_suggestions or self.is_numbered or any(each.track or each.locked for each in image.objects):
            self.objects[name] = sorted(image.objects, key=lambda each: each.value or 0)
        if has_suggestions or not image.complete:
            self.incomplete.add(name)


class Manifests:
    def __init__(self, files: Sequence[SourceFile], reporter: Reporter) -> None:
        self.files: set[SourceFile] = set()
        self._by_folder: dict[tuple[str, str], Manifest] = {}
        for file in files:
            if file.base == MANIFEST:
                with reporter.attempt(file.shown):
                    if next(json_keys(file), None) == "fewmask_manifest":
                        self.files.add(file)
                        self._by_folder[file.source, file.folder] = Manifest(file)

    def classes(self) -> list[ManifestClass]:
        return [entry for manifest in self._by_folder.values() for entry in manifest.head.classes]

    def over(self, file: SourceFile) -> Manifest | None:
        """The manifest of the export that the file is part of."""
        folder = file.name
        while folder and self._by_folder:
            folder = posixpath.dirname(folder)
            if manifest := self._by_folder.get((file.source, folder)):
                return manifest
        return None

    def image_name(self, file: SourceFile) -> str | None:
        """The name that the file had in its project, if it is an exported image."""
        manifest = self.over(file)
        return manifest.image_files.get(file.name) if manifest else None

    def is_label(self, file: SourceFile) -> bool:
        manifest = self.over(file)
        return manifest is not None and file.name in manifest.label_files
