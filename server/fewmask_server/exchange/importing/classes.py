"""Which of the project's classes each class of a file is, making those that are missing."""

import unicodedata
from collections.abc import Iterable, Mapping
from itertools import count

from sqlalchemy.orm import Session

from fewmask_ml.mask_files.values import COLOUR
from fewmask_server.errors import BadInput
from fewmask_server.exchange.labels import ClassRef
from fewmask_server.exchange.manifest import ManifestClass
from fewmask_server.exchange.names import folded
from fewmask_server.projects.classes import MAX_CLASS_ID, class_map, create_class, lock_classes
from fewmask_server.projects.tables import LabelClass

MAX_NEW_CLASSES = 2000
ONLY_CLASS = "object"
_LONGEST_NAME = 200


class ClassResolver:
    def __init__(self, session: Session, project_id: int, reserved: set[int]) -> None:
        """`reserved` numbers mean something else in the files, so no class is moved to them."""
        self._session, self._project_id, self._reserved = session, project_id, reserved
        self._rows = lock_classes(session, project_id)
        self._fates = class_map(session, project_id)
        self.by_name = {row.name: row.id for row in self._rows.values() if row.deleted_at is None}
        self._by_source = {row.source_id: row.id for row in self._rows.values() if self._fates[row.id]}
        self.added: list[str] = []

    def resolve(
        self, declared: Mapping[ClassRef, ManifestClass | None], used: Iterable[ClassRef]
    ) -> dict[ClassRef, int]:
        labels = [*declared, *sorted(set(used) - set(declared), key=_order)]
        wanted = {label: entry.id if (entry := declared.get(label)) else _own_id(label) for label in labels}
        # Classes that bring an id go first, so that no other takes it. "The object" goes last.
        labels.sort(key=lambda label: (label == ClassRef(), not declared.get(label), wanted[label] is None))
        self._reserved = self._reserved | {number for number in wanted.values() if number}
        return {
            label: self._find(label) or self._add(label, wanted[label], declared.get(label))
            for label in labels
        }

    def _find(self, label: ClassRef) -> int | None:
        if label == ClassRef():
            return (
                next(iter(self.by_name.values())) if len(self.by_name) == 1 else self.by_name.get(ONLY_CLASS)
            )
        if label.name is not None:
            return self.by_name.get(_name(label)) or self._renamed(label) or self._retyped(label)
        if known := self._by_source.get(_source(label)):
            return self._fates[known]
        # A bare number is the class with that id, unless that one is known to be another number.
        row = self._rows.get(_own_id(label) or 0)
        if row and self._fates[row.id] and not (row.source_id or "").startswith(f"{label.format}:"):
            return self._fates[row.id]
        return self.by_name.get(_name(label))

    def _renamed(self, label: ClassRef) -> int | None:
        """A class that was merged away still answers to its name."""
        merged = (row for row in self._rows.values() if row.merged_into and row.name == _name(label))
        return next((self._fates[row.id] for row in merged), None)

    def _retyped(self, label: ClassRef) -> int | None:
        """Names in a spreadsheet are typed by hand, in any case. But `A` and `a` may be two letters."""
        name = folded(_name(label))
        if label.format != "csv" or len(name) == 1:
            return None
        return next((number for other, number in self.by_name.items() if folded(other) == name), None)

    def _add(self, label: ClassRef, wanted: int | None, exported: ManifestClass | None) -> int:
        if len(self.added) == MAX_NEW_CLASSES:
            raise BadInput(
                f"The labels would make more than {MAX_NEW_CLASSES:,} classes, so they probably number"
                " objects and not classes: convert them to COCO."
            )
        if wanted is None or wanted in self._rows:
            # The values below a small ignored one are classes, even if no file so far has them all.
            start = max([*self._rows, *(number for number in self._reserved if number < 100)], default=0) + 1
            wanted = next(number for number in count(start) if number not in self._reserved)
        row = create_class(
            self._session,
            self._project_id,
            _name(label),
            color=exported.color if exported else _colour(label),
            instructions=exported.instructions if exported else "",
            source_id=_exported_source(exported) if exported else _source(label),
            wanted_id=wanted,
        )
        self._rows[row.id], self._fates[row.id] = row, row.id
        self.by_name[row.name] = self._by_source[row.source_id] = row.id
        self.added.append(row.name)
        return row.id


def imported_as(row: LabelClass) -> tuple[str | None, int | str | None]:
    """The format that a class came from, and its id or colour there."""
    if row.source_id is None:
        return None, None
    format_name, _, number = row.source_id.rpartition(":")
    return format_name or None, int(number) if number.lstrip("-").isdecimal() else number


def _order(label: ClassRef) -> tuple[int, str, str]:
    return label.number or 0, label.name or "", label.format or ""


def _own_id(label: ClassRef) -> int | None:
    """YOLO counts from 0, and classes from 1."""
    number = None if label.number is None else label.number + (label.format == "yolo")
    return number if number and 1 <= number <= MAX_CLASS_ID else None


def _colour(label: ClassRef) -> str | None:
    is_colour = label.format == "masks" and label.number is not None and label.number >= COLOUR
    return f"#{(label.number or 0) - COLOUR:06x}" if is_colour else None


def _source(label: ClassRef) -> str | None:
    return None if label.number is None else f"{label.format}:{_colour(label) or label.number}"


def _exported_source(entry: ManifestClass) -> str | None:
    return None if entry.imported_id is None else f"{entry.imported_from or ''}:{entry.imported_id}"


def _name(label: ClassRef) -> str:
    text = unicodedata.normalize("NFC", label.name or "")
    name = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text).strip()
    if name or label.number is None:
        return name[:_LONGEST_NAME].rstrip() or ONLY_CLASS
    return f"class {_colour(label) or label.number}"
