"""What an import has to say, gathered from several threads."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fewmask_server.exchange.problems import BAD_FILE, explain
from fewmask_server.exchange.schemas import FileRemark, ImportReport

_LONGEST = 1200


class Reporter:
    def __init__(self) -> None:
        self.totals = ImportReport()
        self._left_out: list[tuple[str, str]] = []
        self._notes: Counter[str] = Counter()
        self._lock = threading.Lock()

    def leave_out(self, file: str, reason: str) -> None:
        self._left_out.append((_printable(file), _printable(reason)))

    def note(self, text: str, count: int = 1) -> None:
        """Equal notes are told once. `{count}` in the text stands for their sum."""
        with self._lock:
            self._notes[text] += count

    @contextmanager
    def attempt(self, file: str, place: str = "") -> Iterator[None]:
        """A bad file is reported, and the import goes on."""
        try:
            yield
        except BAD_FILE as error:
            self.leave_out(file, place + explain(error))

    def finished(self) -> ImportReport:
        remarks = sorted(dict.fromkeys(self._left_out), key=lambda remark: remark[0])
        notes = [text.replace("{count}", f"{count:,}") for text, count in self._notes.items() if count]
        return self.totals.model_copy(
            update={
                "left_out": [FileRemark(file=file, reason=reason) for file, reason in remarks],
                "left_out_count": len(remarks),
                "notes": [_printable(note) for note in notes],
            }
        )


def _printable(text: str) -> str:
    """Names come from files, and end up in terminals and in PostgreSQL."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:_LONGEST])
