"""Turns the values of mask files into objects, once every file of their set has been seen."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice
from typing import Literal, cast

import numpy as np
from pycocotools import mask as coco_mask

from fewmask_ml.mask_files.meanings import BACKGROUND, IGNORED, Meanings, Survey
from fewmask_ml.mask_files.runs import ValueRuns
from fewmask_ml.mask_files.values import COLOUR
from fewmask_ml.runlength import Rle, pack
from fewmask_server.exchange.importing.classes import ONLY_CLASS, ProjectClasses
from fewmask_server.exchange.importing.naming import plain, splits, words
from fewmask_server.exchange.importing.reading import Contribution, Reading
from fewmask_server.exchange.labels import ClassRef, Drawing
from fewmask_server.exchange.names import stem, suffix
from fewmask_server.exchange.readers.class_lists import IGNORE_NAME, is_class, is_class_list, value_names
from fewmask_server.images.names import VOLUME_SUFFIXES

_SAMPLE = 20
_OBJECT_WORDS = {"object", "objects", "instance", "instances", "inst"}
_COULD_BE_OBJECTS = (
    "Each mask value was read as a class. If the values number objects, give --masks instances."
)
_NEW_CLASS = (
    "The {0!r} masks mark other things than those that their images have, so they are a class of their own."
    " To replace a class's masks with them, give --class and its name."
)
_WHICH_CLASS = (
    "The {0!r} masks partly cover those that their images have, so they may correct them or be another class:"
    " give --class and the name of their class."
)
_Pair = tuple[Contribution, Contribution]


@dataclass(eq=False)
class MaskSet:
    """The files of one source. Where an image has several, those whose paths have the same words."""

    parts: list[Contribution]
    meanings: Meanings
    use: Literal["labels", "preview", "numbering"] = "labels"
    """Beside another set, it may be only a picture of that, or part its regions into objects."""


class MaskSets:
    def __init__(
        self, reading: Reading, classes: ProjectClasses, earlier: Callable[[str], list[Rle]]
    ) -> None:
        """`earlier` gives the masks that an image already has."""
        self._reading, self._classes = reading, classes
        by_image = [[part for part in parts if part.awaits_meaning] for parts in reading.parts.values()]
        pairs = [pair for own in by_image for pair in combinations(own[:6], 2)]
        inside = [(a, b) for a, b in pairs if a.file.source == b.file.source]
        apart = {a.file.source for a, b in inside if a.match.own_words != b.match.own_words}
        groups: dict[tuple[str, str], list[Contribution]] = defaultdict(list)
        for part in chain.from_iterable(by_image):
            groups[part.file.source, part.match.own_words * (part.file.source in apart)].append(part)
        self.sets = [MaskSet(own, self._survey(own, source in apart)) for (source, _), own in groups.items()]
        self.set_of = {part.file: each for each in self.sets for part in each.parts}
        self._compare(pairs)
        self._class_words = self._find_class_words(pairs, earlier)
        if any(each.use == "labels" and each.meanings.could_be_objects for each in self.sets):
            reading.reporter.note(_COULD_BE_OBJECTS)

    def draw(self, parts: list[Contribution]) -> None:
        """Gives an image's mask files their objects. Those in doubt get none, and count as unread."""
        sets = [(part, self.set_of[part.file]) for part in parts if part.awaits_meaning]
        own = [(part, its.meanings) for part, its in sets if its.use == "labels"]
        numbers = next((self._values(part) for part, its in sets if its.use == "numbering"), None)
        for part, its in sets:
            if its.use != "labels":
                parts.remove(part)
        for part, meanings in own:
            if meanings.doubt:
                self._reading.reporter.leave_out_set(part.file.shown, meanings.doubt)
                continue
            runs, groups = self._values(part), None
            if numbers:
                (runs, groups), part.page = runs.parted_by(numbers), None
            elif meanings.kind == "instances" or (part.match.numbered and len(own) > 1):
                groups, part.numbers = runs.values, [value for value in runs.areas() if value >= 0]
            drawing = Drawing(runs.width, runs.height)
            drawing.add_values(runs, self._labeller(part, meanings), groups)
            self._reading.keep(part, drawing)

    def _names(self, part: Contribution) -> Mapping[int, str]:
        with self._reading.reporter.attempt(part.file.source or part.file.folder, "The list of classes: "):
            return self._reading.neighbours.nearest(part.file, is_class_list, value_names) or {}
        return {}

    def _stored(self, part: Contribution) -> ValueRuns:
        self._reading.progress(0, 1)
        return cast(ValueRuns, self._reading.drawing(part).values)

    def _values(self, part: Contribution) -> ValueRuns:
        return self.set_of[part.file].meanings.of(self._stored(part))

    def _survey(self, parts: Sequence[Contribution], has_company: bool) -> Meanings:
        options, names, files = self._reading.options, self._names(parts[0]), [part.file for part in parts]
        is_anatomy = all(suffix(file.name) in VOLUME_SUFFIXES for file in set(files))
        survey = Survey(map(self._stored, parts), files, is_anatomy=is_anatomy)
        found = survey.meanings(
            options.background, options.ignore, options.masks, {*names, *self._classes.ids()}
        )
        is_open = has_company or not (options.masks or found.kind == "binary")
        if is_open and _OBJECT_WORDS & set(words(_own_words(parts[0]))):
            return replace(survey.meanings(None, options.ignore, "instances"), kind="instances")
        unnamed = {
            value: IGNORED if name == IGNORE_NAME else BACKGROUND
            for value, name in names.items()
            if value and not is_class(name, value)
        }
        return replace(found, table={value: unnamed.get(to, to) for value, to in found.table.items()})

    def _compare(self, pairs: Sequence[_Pair]) -> None:
        """Masks of one image add to each other, unless they mark the same things."""
        alike: dict[tuple[str, ...], list[_Pair]] = defaultdict(list)
        for a, b in pairs:
            alike[a.file.source, a.match.pattern, b.file.source, b.match.pattern].append((a, b))
        rivals = []
        for (source, pattern, other_source, other), sample in alike.items():
            sets = [self.set_of[part.file] for part in sample[0]]
            # Spread out, as a volume's first slices are mostly empty.
            spread = sample[:: len(sample) // _SAMPLE or 1][:_SAMPLE]
            marked = [([self._marked(x)], [self._marked(y)]) for x, y in spread]
            # One class may lie inside another, but only if each has a word to be named by.
            are_nameless = not all(map(_own_words, sample[0])) and {s.meanings.kind for s in sets} == {
                "binary"
            }
            is_one_class = (sets[0] is sets[1] or are_nameless) and not all(
                x.match.numbered for x in sample[0]
            )
            if _overlap(marked, of_smaller=is_one_class) <= 0.5:
                continue
            if len(numbering := [each for each in sets if each.meanings.kind == "instances"]) == 1:
                numbering[0].use = "numbering"
            elif len(coloured := [each for each in sets if max(each.meanings.table.values()) >= COLOUR]) == 1:
                coloured[0].use = "preview"
            elif source == other_source:
                rivals.append(
                    (sets, f"{pattern} and {other} mark the same things: leave one out with --skip.")
                )
        for sets, doubt in rivals:
            for each in sets if all(each.use == "labels" for each in sets) else ():
                each.meanings = replace(each.meanings, doubt=doubt)

    def _find_class_words(self, pairs: Sequence[_Pair], earlier: Callable[[str], list[Rle]]) -> set[str]:
        """The words that name classes: one folder or suffix beside another, or beside an earlier import."""
        by_word: dict[str, list[Contribution]] = defaultdict(list)
        for each in self.sets:
            for part in each.parts if each.meanings.kind != "classes" and each.use == "labels" else ():
                by_word[_own_words(part)].append(part)
        beside = ({_own_words(a), _own_words(b)} & by_word.keys() - {""} for a, b in pairs)
        found = {word for both in beside if len(both) == 2 for word in both}
        siblings = Counter(parts[0].file.source for parts in by_word.values() if "" not in by_word)
        chosen = set(map(plain, self._reading.options.classes))
        for word, parts in by_word.items() if ONLY_CLASS not in chosen else ():
            if word in found or not word.replace(" ", "").isalpha() or self._known_class(parts[0]):
                continue
            if word in chosen or (siblings[parts[0].file.source] > 1 and len(self._classes.ids()) != 1):
                found.add(word)
                continue
            olds = ((part, old) for part in parts[:200] if (old := earlier(part.match.image.name)))
            sample = [([self._marked(part)], old) for part, old in islice(olds, _SAMPLE)]
            if (overlap := _overlap(sample) if sample else 1) < 0.1:
                found.add(word)
                self._reading.reporter.note(_NEW_CLASS.format(word))
            elif overlap <= 0.5:
                its = self.set_of[parts[0].file]
                its.meanings = replace(its.meanings, doubt=_WHICH_CLASS.format(word))
        return found

    def _known_class(self, part: Contribution) -> str | None:
        folder = posixpath.basename(posixpath.dirname(part.file.shown))
        return next(filter(self._classes.has, (_own_words(part), folder)), None)

    def _marked(self, part: Contribution) -> Rle:
        runs = self._values(part)
        return runs.mask_where(runs.values >= 0) or pack(runs.ends[-1:], runs.height, runs.width)

    def _labeller(self, part: Contribution, meanings: Meanings) -> Callable[[int], ClassRef]:
        names, word = {} if meanings.kind == "instances" else self._names(part), _own_words(part)
        skipped = (self._reading.options.background or 0, self._reading.options.ignore)
        listed = (item for item in names.items() if item[0] not in skipped and is_class(item[1], item[0]))
        self._reading.declare_list(names, (ClassRef(name, "masks", value) for value, name in listed))
        own = self._known_class(part) or (word if word in self._class_words else None)
        is_one_an_id = meanings.kind == "binary" and not own and len(self._classes.ids()) > 1

        def label(value: int) -> ClassRef:
            is_id = (
                meanings.kind == "classes" or (value in names and not own) or (value == 1 and is_one_an_id)
            )
            return ClassRef(names.get(value), "masks", value) if is_id else ClassRef(own)

        return label


def _own_words(part: Contribution) -> str:
    """Or else those of the folder that was given as labels."""
    folder = posixpath.basename(stem(part.file.source)) if part.file.role == "labels" else ""
    return part.match.own_words or (
        "" if part.file.shown == part.file.source or splits(folder) else plain(folder)
    )


def _overlap(sample: Sequence[tuple[list[Rle], list[Rle]]], *, of_smaller: bool = False) -> float:
    """The share that both sides mark: of what either does, or of what the one that marks less does."""
    merged = [(coco_mask.merge(first), coco_mask.merge(second)) for first, second in sample]
    areas = [coco_mask.area([*pair, coco_mask.merge(pair, intersect=True)]) for pair in merged]
    first, second, both = np.sum(areas, axis=0).tolist()
    return float(both / max(min(first, second) if of_smaller else first + second - both, 1))
