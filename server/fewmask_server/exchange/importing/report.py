"""What an import has to say, gathered from several threads."""

import threading
from collections import Counter
from contextlib import AbstractContextManager

from fewmask_server.exchange.problems import tolerating
from fewmask_server.exchange.schemas import FileRemark, ImportReport

_LONGEST = 1200


class Reporter:
    def __init__(self) -> None:
        self.totals = ImportReport()
        self._left_out: list[tuple[str, str]] = []
        self._notes: Counter[str] = Counter()
        self._sets: dict[str, list[str]] = {}
        self._lock = threading.Lock()

    def leave_out(self, file: str, reason: str) -> None:
        self._left_out.append((_printable(file), _printable(reason)))

    def note(self, text: str, count: int = 1) -> None:
        """Equal notes are told once. `{count}` in the text stands for their sum."""
        with self._lock:
            self._notes[text] += count

    def leave_out_set(self, file: str, reason: str) -> None:
        """For a reason that a whole set of files shares, and that is told once."""
        self._sets.setdefault(reason, []).append(file)

    def attempt(self, file: str, place: str = "") -> AbstractContextManager[None]:
        """A bad file is reported, and the import goes on."""
        return tolerating(lambda problem: self.leave_out(file, place + problem))

    def finished(self) -> ImportReport:
        sets = [
            (_printable(files[0] + f" and {len(files) - 1:,} more" * (len(files) > 1)), _printable(reason))
            for reason, files in self._sets.items()
        ]
        remarks = sets + sorted(dict.fromkeys(self._left_out), key=lambda remark: remark[0])
        notes = [text.replace("{count}", f"{count:,}") for text, count in self._notes.items() if count]
        return self.totals.model_copy(
            update={
                "left_out": [FileRemark(file=file, reason=reason) for file, reason in remarks],
                "left_out_count": len(remarks),
                "notes": [_printable(note) for note in notes],
                "formats": sorted({each.format for each in self.totals.sets if each.format}),
            }
        )


def _printable(text: str) -> str:
    """Names come from files, and end up in terminals and in PostgreSQL."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:_LONGEST])
