"""The ways in which a file can be bad, and how each is put to the person who sent it."""

import csv
import json
import logging
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

import ijson
import yaml
from defusedxml import DefusedXmlException
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError
from sqlalchemy.exc import SQLAlchemyError

from fewmask_ml.errors import FewmaskError
from fewmask_server.errors import ApiError, Busy
from fewmask_server.storage import is_disk_full

_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError)
_TOO_DEEP = (RecursionError, PydanticSerializationError)
_MALFORMED = (ParseError, ijson.JSONError, json.JSONDecodeError, yaml.YAMLError, csv.Error)

logger = logging.getLogger(__name__)


@contextmanager
def tolerating(tell: Callable[[str], object] = lambda _: None) -> Iterator[None]:
    """Any failure is the file's, but for one of the store or the database: then the job runs again."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Busy | SQLAlchemyError) or is_disk_full(error):
            raise
        tell(_explained(error))


def _explained(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors(include_url=False, include_input=False)[0]
        place = ".".join(map(str, first["loc"])) or "The content"
        return f"{place} is not as the format has it ({first['msg']}): correct it, or export it again."
    if isinstance(error, UnicodeError):
        return (
            "The text is not UTF-8: save it as UTF-8 (in a spreadsheet, as “CSV UTF-8”), or name its"
            " encoding, such as --encoding cp1252 or --encoding gbk."
        )
    if isinstance(error, DefusedXmlException):
        return "The XML declares entities, which can expand without limit: remove its DOCTYPE."
    if isinstance(error, _TOO_DEEP):
        return "The file is nested too deeply to be labels: export it again."
    if isinstance(error, _DAMAGED_ZIP):
        return "The zip is damaged or cut short: make it again."
    if isinstance(error, _MALFORMED):
        cause = " ".join(str(error).split())[:160]
        return f"The file is malformed or cut short ({cause}): correct it, or export it again."
    if isinstance(error, ApiError | FewmaskError):
        return str(error)
    if isinstance(error, MemoryError):
        return "It needs more memory than the worker has: cut it into smaller files."
    logger.error("A file of an import could not be read", exc_info=error)
    return f"It could not be read ({type(error).__name__}): save it again. The worker's log has the details."
