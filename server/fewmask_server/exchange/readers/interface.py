"""What a reader provides."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fewmask_server.exchange.importing.reading import Reading
from fewmask_server.exchange.importing.sources import SourceFile


class Reader(NamedTuple):
    kinds: Sequence[str]
    """The values of `parsing.file_kind` that mark this format."""
    read: Callable[[SourceFile, Reading], None]
