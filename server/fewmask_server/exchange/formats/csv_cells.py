"""Cells of a spreadsheet: numbers in either notation, and text that must not become a formula."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from fewmask_server.errors import BadInput

_FORMULA = re.compile(r"'*\s*[=+\-@\t\r\uff1d\uff0b\uff0d\uff20]")
_BLANKS = re.compile(r"[\s'\u2019]|px$", re.IGNORECASE)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_LARGEST = 1e7


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


class Numbers:
    """Is shown a file's numbers first, because `1,250` means what the file's other numbers say it does."""

    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self._marks: set[str] = set()
        self._has_fraction = self._has_large = False

    def see(self, cells: Iterable[str]) -> None:
        for text in map(_plain, cells):
            if (mark := _evident_mark(text)) and re.fullmatch(r"[-+\d.,eE]+", text):
                self._marks.add(mark)
            self._has_fraction |= bool(re.match(r"0?[.,]\d", text))
            self._has_large |= bool(re.match(r"0*([2-9]|1\d|1[.,]0*[1-9])", text))

    @property
    def all_fractions(self) -> bool:
        return self._has_fraction and not self._has_large

    def all_or_none(self, cells: Mapping[str, str], *keys: str) -> list[float]:
        values = [value for key in keys if (value := self.optional(cells, key)) is not None]
        if 0 < len(values) < len(keys):
            raise BadInput("Some of its coordinates are missing: fill them in.")
        return values

    def optional(self, cells: Mapping[str, str], key: str) -> float | None:
        cell = cells.get(key, "")
        if not cell:
            return None
        text = _plain(cell)
        mark = self._usual_mark(cell) if _THOUSANDS_OR_DECIMAL.fullmatch(text) else _evident_mark(text) or "."
        grouping = re.escape("," if mark == "." else ".")
        whole = rf"(\d*|\d{{1,3}}({grouping}\d{{3}})+)"
        if re.search(r"\d", text) and re.fullmatch(
            rf"[+-]?{whole}(\{mark}\d*)?(?<=[\d.,])([eE][+-]?\d+)?", text
        ):
            value = float(re.sub(grouping, "", text).replace(",", "."))
            if abs(value) <= _LARGEST:
                return value
        raise BadInput(f"{cell[:40]!r} is not a number of pixels: correct it.")

    def _usual_mark(self, cell: str) -> str:
        if len(self._marks) == 1:
            return next(iter(self._marks))
        if self._delimiter == "," and "." in cell and not self._marks:
            return "."
        raise BadInput(
            f"{cell!r} may have a decimal mark or a thousands mark: save it without thousands marks, and"
            " with two decimals."
        )


def _plain(cell: str) -> str:
    return _BLANKS.sub("", unicodedata.normalize("NFKC", cell)).replace("\u2212", "-")


def _evident_mark(text: str) -> str | None:
    """The decimal mark, where the number itself shows it."""
    marks = re.findall(r"[.,]", text)
    if not marks or _THOUSANDS_OR_DECIMAL.fullmatch(text):
        return None
    last: str = marks[-1]
    return last if marks.count(last) == 1 else {".": ",", ",": "."}[last]
