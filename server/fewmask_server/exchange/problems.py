"""The ways in which a file can be bad, and how each is put to the person who sent it."""

import csv
import zipfile
import zlib
from xml.etree.ElementTree import ParseError

import ijson
import yaml
from defusedxml import DefusedXmlException
from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from fewmask_ml.errors import FewmaskError
from fewmask_server.errors import BadInput, TooLarge

_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError)
_TOO_DEEP = (RecursionError, PydanticSerializationError)
_MALFORMED = (ParseError, ijson.JSONError, yaml.YAMLError, csv.Error)

BAD_FILE: tuple[type[Exception], ...] = (
    BadInput,
    TooLarge,
    FewmaskError,
    ValidationError,
    UnicodeError,
    DefusedXmlException,
    *_TOO_DEEP,
    *_DAMAGED_ZIP,
    *_MALFORMED,
)
"""A failing store or database is not among these: that is not the file's fault, and the job runs again."""


def explain(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors(include_url=False, include_input=False)[0]
        place = ".".join(map(str, first["loc"])) or "The content"
        return f"{place} is not as the format has it ({first['msg']}): correct it, or export it again."
    if isinstance(error, UnicodeError):
        return "The text is not UTF-8: save it as UTF-8 (in a spreadsheet, as “CSV UTF-8”)."
    if isinstance(error, DefusedXmlException):
        return "The XML declares entities, which can expand without limit: remove its DOCTYPE."
    if isinstance(error, _TOO_DEEP):
        return "The file is nested too deeply to be labels: export it again."
    if isinstance(error, _DAMAGED_ZIP):
        return "The zip is damaged or cut short: make it again."
    if isinstance(error, _MALFORMED):
        cause = " ".join(str(error).split())[:160]
        return f"The file is malformed or cut short ({cause}): correct it, or export it again."
    return str(error)
