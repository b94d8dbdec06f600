"""An import's files in a few lines: each set of them, and what it was taken for."""

import posixpath
from collections import Counter
from collections.abc import Mapping

from fewmask_ml.mask_files.meanings import BACKGROUND, IGNORED, Meanings
from fewmask_ml.mask_files.values import COLOUR
from fewmask_server.exchange.importing.mask_sets import MaskSets
from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sorting import fitting_pattern, general_pattern
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.schemas import FileSet, SetRole

_MOST_SETS = 12
_KINDS = {"binary": "one class", "classes": "values are classes", "instances": "values number objects"}


def describe_sets(roles: Mapping[SourceFile, SetRole], reading: Reading, masks: MaskSets) -> list[FileSet]:
    matches = {part.file: part.match for parts in reading.parts.values() for part in parts}
    matches |= {part.file: part.match for each in masks.sets for part in each.parts}
    told = {each: _told(each.meanings) for each in masks.sets}
    counts: Counter[tuple[SetRole, str, str, str, str]] = Counter()
    for file, role in roles.items():
        if role == "labels" and file not in reading.formats:
            continue  # A list of classes, or reported as left out.
        match, mask_set = matches.get(file), masks.set_of.get(file)
        name = (
            match.pattern if match and match.pattern else file.name if match else general_pattern(file.name)
        )
        if reading.manifests.over(file):
            name = general_pattern(file.name)
        pattern = (
            file.shown
            if file.shown == file.source
            else posixpath.join(file.source or "." * ("/" not in name), name)
        )
        pattern = fitting_pattern(file, reading.options.roles) or pattern
        if mask_set and mask_set.use == "preview":
            counts["skip", pattern, "", "", "pictures of other masks"] += 1
        else:
            images, meaning = match.image_pattern if match else "", told[mask_set] if mask_set else ""
            counts[role, pattern, reading.formats.get(file, ""), images, meaning] += 1
    per_role, merged = Counter(role for role, *_ in counts), Counter[tuple[SetRole, str, str, str, str]]()
    for (role, pattern, format_name, images, meaning), count in counts.items():
        shown = pattern if per_role[role] <= _MOST_SETS else f"**/*{suffix(pattern)}"
        merged[role, shown, format_name, images, meaning] += count
    return [
        FileSet(
            role=role, pattern=pattern, format=format_name, pairs_with=images, meaning=meaning, files=count
        )
        for (role, pattern, format_name, images, meaning), count in sorted(merged.items())[: 4 * _MOST_SETS]
    ]


def _told(meanings: Meanings) -> str:
    if meanings.doubt:
        return "left out, as they can be read in two ways"
    words = [_KINDS[meanings.kind]]
    for meant, text in ((BACKGROUND, "background"), (IGNORED, "ignored")):
        values = sorted(value for value, its in meanings.table.items() if its == meant)
        shown = [f"#{value - COLOUR:06x}" if value >= COLOUR else str(value) for value in values[:1]]
        more = f" and {len(values) - 1} stray values" if len(values) > 1 else ""
        words += [f"{value}{more} {'are' if more else 'is'} {text}" for value in shown]
    return "; ".join(words)
