"""Streams of JSON and XML, and telling one format's files from another's."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Annotated, Any
from xml.etree.ElementTree import Element

import ijson
from defusedxml.ElementTree import iterparse
from pydantic import BeforeValidator, Field, FiniteFloat

from fewmask_server.errors import BadInput
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.names import suffix
from fewmask_server.images.names import STILL_SUFFIXES, VOLUME_SUFFIXES

MAX_NESTING = 64
_CHUNK_BYTES = 64 * 1024
_NOT_A_NUMBER = re.compile(r'(?<=":)\s*(NaN|-?Infinity)\b')

Coordinate = Annotated[FiniteFloat, Field(ge=-1e7, le=1e7)]
Length = Annotated[int, Field(ge=0, le=10**7)]
Label = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)]
"""Text, which a script may have written as a number."""


def file_kind(file: SourceFile) -> Iterator[str]:
    """What the file may be, lazily: `json:` with each top-level key, `xml:` with the root, or its suffix."""
    ending = suffix(file.name)
    if ending == ".json":
        yield from (f"json:{key}" for key in json_keys(file))
    elif ending == ".xml":
        yield from (f"xml:{element.tag}" for _, element in islice(xml_events(file), 1))
    else:
        yield "picture" if ending in STILL_SUFFIXES | VOLUME_SUFFIXES else ending


def json_keys(file: SourceFile) -> Iterator[str]:
    """The keys of the top object; for a list, `[]` with each key of its first object."""
    depth = 0
    with file.open() as stream:
        events = ijson.basic_parse(_utf8(stream, file))
        prefix = "[]" if next(events)[0] == "start_array" else ""
        for event, value in events:
            depth += event.startswith("start_") - event.startswith("end_")
            if depth > MAX_NESTING:
                raise RecursionError
            if event == "map_key" and depth == bool(prefix):
                yield prefix + value
            elif prefix and event == "end_map" and not depth:
                return


def json_head(file: SourceFile, stop_key: str) -> Any:
    """The top object, up to the key that holds the bulk of it."""
    builder = ijson.ObjectBuilder()
    with file.open() as stream:
        for prefix, event, value in ijson.parse(_utf8(stream, file)):
            if (prefix, event, value) == ("", "map_key", stop_key):
                break
            builder.event(event, value)
    return builder.value


def json_items(file: SourceFile, path: str) -> Iterator[Any]:
    """The values at an ijson path, one in memory at a time."""
    with file.open() as stream:
        yield from ijson.items(_utf8(stream, file), path, use_float=True)


def xml_events(file: SourceFile) -> Iterator[tuple[str, Element]]:
    """Each element's start and end. Entities are refused."""
    depth = 0
    with file.open() as stream:
        try:
            for event, element in iterparse(stream, events=("start", "end")):
                depth += 1 if event == "start" else -1
                if depth > MAX_NESTING:
                    raise RecursionError
                yield event, element
        except LookupError as error:
            raise UnicodeError from error  # The declaration names an unknown encoding.


def declared_size(width: int | None, height: int | None) -> tuple[int, int] | None:
    """Tools write 0 for a size that they do not know."""
    return (width, height) if width and height else None


def require(condition: object, problem: str) -> None:
    if not condition:
        raise BadInput(problem)


def _utf8(stream: IO[bytes], file: SourceFile) -> object:
    """ijson takes only bytes, no byte-order mark, and not the NaN that Python writes."""

    def chunks() -> Iterator[bytes]:
        rest = ""
        for chunk in codecs.iterdecode(iter(partial(stream.read, _CHUNK_BYTES), b""), file.encoding):
            text = rest + chunk
            if "NaN" in text or "Infinity" in text:
                text = _NOT_A_NUMBER.sub("null", text)
            rest = text[-16:]  # It may hold the start of one.
            yield from filter(None, [text[:-16].encode()])
        yield rest.encode()

    return ijson.from_iter(chunks())
