"""Which of the project's classes each class of a file is, making those that are missing."""

import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from fewmask_ml.mask_files.values import COLOUR
from fewmask_server.annotations.tables import ClassUse
from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.report import Reporter
from fewmask_server.exchange.labels import ClassRef
from fewmask_server.exchange.manifest import ManifestClass
from fewmask_server.exchange.names import folded
from fewmask_server.exchange.schemas import ImportOptions
from fewmask_server.images.tables import Image, live_in
from fewmask_server.projects.class_changes import restore_class
from fewmask_server.projects.classes import (
    MAX_CLASS_ID,
    ClassMap,
    class_map,
    create_class,
    lock_classes,
)
from fewmask_server.projects.colors import default_color
from fewmask_server.projects.tables import LabelClass
from fewmask_server.trash.service import CONDEMNED

MAX_NEW_CLASSES = 2000
ONLY_CLASS = "object"
_LONGEST_NAME = 200


class ProjectClasses:
    """The project's classes, and those that an import will add. Nothing is stored until `create`."""

    def __init__(
        self, project_id: int, rows: Iterable[LabelClass], fates: ClassMap, spare: Iterable[int]
    ) -> None:
        self._project_id, self._rows, self._fates = project_id, {row.id: row for row in rows}, fates
        self._by_name = {row.name: row.id for row in self._rows.values() if row.deleted_at is None}
        self._by_key = {_key(name): class_id for name, class_id in reversed(self._by_name.items())}
        self._by_source = {row.source_id: row.id for row in self._rows.values() if fates[row.id]}
        self._spare = {self._rows[class_id].name: class_id for class_id in spare}
        """In the trash with no objects, as after an undo. They come back, so that they keep their ids."""
        self._new: list[int] = []

    @classmethod
    def read(cls, session: Session, project_id: int) -> Self:
        rows = session.scalars(
            select(LabelClass).filter_by(project_id=project_id).order_by(LabelClass.id)
        ).all()
        trashed = [row for row in rows if row.deleted_at and row.deleted_at > CONDEMNED]
        spare = unused_classes(
            session, project_id, [r.id for r in trashed if not (r.merged_into or r.erased)]
        )
        return cls(project_id, rows, class_map(session, project_id), spare)

    @classmethod
    def locked(cls, session: Session, project_id: int) -> Self:
        lock_classes(session, project_id)
        return cls.read(session, project_id)

    def ids(self) -> list[int]:
        return list(self._by_name.values())

    def has(self, name: str) -> bool:
        return _key(name) in self._by_key

    def row(self, class_id: int) -> LabelClass:
        return self._rows[class_id]

    def resolve(
        self,
        declared: Mapping[ClassRef, ManifestClass | None],
        used: Mapping[ClassRef, ClassRef],
        options: ImportOptions,
        reporter: Reporter,
    ) -> dict[ClassRef, int]:
        """`used` gives what each stands for."""
        renamed = {_key(old): new for old, new in options.classes.items()}
        labels = {
            label: used.get(label, label)
            for label in [*declared, *sorted(used.keys() - declared, key=_order)]
        }
        for label, meant in labels.items():
            labels[label] = meant._replace(name=renamed.get(_key(source_name(meant)), meant.name))
        for old in renamed.keys() - {_key(source_name(used.get(label, label))) for label in labels}:
            reporter.note(f"The labels have no class {old!r} to rename.")
        wanted = {label: entry.id if (entry := declared.get(label)) else _own_id(label) for label in labels}
        # These numbers mean something else in the files, so no class is moved to them.
        reserved = {number for number in (*wanted.values(), options.ignore) if isinstance(number, int)}
        class_ids = {}
        # Classes that bring an id go first, so that no other takes it. "The object" goes last.
        for label in sorted(
            labels, key=lambda each: (each == ClassRef(), not declared.get(each), not wanted[each])
        ):
            meant, exported = labels[label], declared.get(label)
            # An export may hold two classes that a person told apart by their letter case.
            found = self._by_name.get(source_name(meant)) if exported and self._new else self._find(meant)
            class_ids[label] = found or self._add(meant, wanted[label], reserved, exported)
            if (
                label.format == "masks"
                and label.number not in (None, class_ids[label])
                and not _colour(label)
            ):
                reporter.note(
                    f"Mask value {label.number} is class id {class_ids[label]} here, and in exports."
                )
        reporter.totals.classes_added = [self._rows[class_id].name for class_id in self._new]
        return class_ids

    def create(self, session: Session) -> list[int]:
        for row in map(self.row, self._new):
            if row.deleted_at:
                restore_class(session, self._project_id, row.id)
            else:
                create_class(
                    session,
                    self._project_id,
                    row.name,
                    color=row.color,
                    instructions=row.instructions,
                    source_id=row.source_id,
                    wanted_id=row.id,
                )
        return self._new

    def _find(self, label: ClassRef) -> int | None:
        name = source_name(label)
        by_name = self._by_name.get(name) or self._by_key.get(_key(name))
        if label == ClassRef():
            return self.ids()[0] if len(self._by_name) == 1 else by_name
        if label.name is not None:
            # A class that was merged away still answers to its name.
            merged = (row for row in self._rows.values() if row.merged_into and _key(row.name) == _key(name))
            return by_name or next((self._fates[row.id] for row in merged), None)
        if known := self._by_source.get(_source(label)):
            return self._fates[known]
        # A bare number is the class with that id, unless that one is known to be another number.
        row = self._rows.get(_own_id(label) or 0)
        if row and self._fates[row.id] and not (row.source_id or "").startswith(f"{label.format}:"):
            return self._fates[row.id]
        return by_name

    def _add(
        self, label: ClassRef, wanted: int | None, reserved: set[int], exported: ManifestClass | None
    ) -> int:
        if len(self._new) == MAX_NEW_CLASSES:
            raise BadInput(
                f"The labels would make more than {MAX_NEW_CLASSES:,} classes, so they probably number"
                " objects: give --masks instances."
            )
        name = source_name(label)
        if not (class_id := self._spare.pop(name, 0)):
            # The values below a small ignored one are classes, even if no file so far has them all.
            start = max([*self._rows, *(number for number in reserved if number < 100)], default=0) + 1
            free = (
                n
                for n in chain(range(start, MAX_CLASS_ID + 1), count(1))
                if n not in reserved and n not in self._rows
            )
            class_id = wanted if wanted and wanted not in self._rows else next(free)
            self._rows[class_id] = LabelClass(
                id=class_id,
                name=name,
                color=exported.color if exported else _colour(label) or default_color(class_id),
                instructions=exported.instructions if exported else "",
                source_id=_exported_source(exported) if exported else _source(label),
            )
        self._fates[class_id] = self._by_name[name] = self._by_source[self._rows[class_id].source_id] = (
            class_id
        )
        self._by_key.setdefault(_key(name), class_id)
        self._new.append(class_id)
        return class_id


def unused_classes(session: Session, project_id: int, class_ids: list[int]) -> list[int]:
    """Those of them that no image outside the trash has."""
    uses = select(ClassUse.class_id).join(Image, Image.id == ClassUse.image_id).where(live_in(project_id))
    used = set(session.scalars(uses.where(ClassUse.class_id.in_(class_ids)).distinct())) if class_ids else ()
    return [class_id for class_id in class_ids if class_id not in used]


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


def _key(name: str) -> str:
    """`Polyp` is `polyp`, and `rust_spot` is `Rust spot`. But `A` and `a` may be two letters."""
    return name if len(name) == 1 else folded(name).replace("_", " ")


def source_name(label: ClassRef) -> str:
    text = unicodedata.normalize("NFC", label.name or "")
    name = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text).strip()
    if name or label.number is None:
        return name[:_LONGEST_NAME].rstrip() or ONLY_CLASS
    return f"class {_colour(label) or label.number}"
