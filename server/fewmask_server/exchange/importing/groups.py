"""Which of an import's images belong together, on one side of the held-out split."""

import posixpath
from collections.abc import Callable

from fewmask_server.errors import BadInput
from fewmask_server.exchange.names import stem
from fewmask_server.exchange.schemas import ImportOptions

_PATIENT = "{patient}"


def grouping(options: ImportOptions) -> Callable[[str], str | None]:
    """From an image's name to its group."""
    if options.group_by == "folder":
        return lambda name: posixpath.dirname(name) or None
    if options.patient_pattern is None:
        return lambda _: None  # Ingest groups DICOM files by the patient in their header.
    find = patient_matcher(options.patient_pattern)

    def patient(name: str) -> str:
        # Left ungrouped, the image could put a held-out patient into training.
        if (key := find(name)) is None:
            raise BadInput(f"Its name does not fit {options.patient_pattern!r}: rename it, or the pattern.")
        return key

    return patient


def patient_matcher(pattern: str) -> Callable[[str], str | None]:
    """Finds the patient key in a name, by a pattern in which `*` stands for any text.

    A pattern with no slash is matched against the file's own name, else against the whole path. Each piece of
    text is found at its first place, so the time is linear whatever the pattern.
    """
    before, _, after = pattern.partition(_PATIENT)
    first, *others = before.split("*")
    closing = after.split("*")[0]

    def find(name: str) -> str | None:
        rest = name if "/" in pattern else posixpath.basename(name)
        if not rest.startswith(first):
            return None
        rest = rest[len(first) :]
        for piece in filter(None, others):
            rest = rest.partition(piece)[2]
        if not closing:
            return stem(rest) or None
        key, found, _ = rest.partition(closing)
        return key if found and key else None

    return find
