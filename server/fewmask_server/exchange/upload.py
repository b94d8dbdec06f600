"""A multipart request to one staged batch, in constant memory and with no temporary file for each part."""

from tempfile import TemporaryFile
from typing import IO

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from fewmask_server.errors import BadInput, DiskFull, TooLarge
from fewmask_server.exchange.schemas import FileRole, ReceivedFiles
from fewmask_server.exchange.staging import BatchIndex, StagedImport
from fewmask_server.storage import is_disk_full

MAX_FILES_A_REQUEST = 20_000
_FEED_BYTES = 1024 * 1024
_CURE = "send multipart/form-data, with each file's relative path as its part's filename"

REQUEST_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "required": ["files"],
                "properties": {"files": {"type": "array", "items": {"type": "string", "format": "binary"}}},
            }
        }
    },
}


async def receive_files(request: Request, staged: StagedImport, role: FileRole, source: str) -> ReceivedFiles:
    _, parameters = parse_options_header(request.headers.get("content-type"))
    if not parameters.get(b"boundary"):
        raise BadInput(f"The request is not a form: {_CURE}.")
    with TemporaryFile() as content:
        try:
            parts = _Parts(parameters[b"boundary"], content)
            waiting = bytearray()
            async for chunk in request.stream():
                waiting += chunk
                if len(waiting) >= _FEED_BYTES:
                    await run_in_threadpool(parts.parser.write, bytes(waiting))
                    waiting.clear()
            await run_in_threadpool(parts.parser.write, bytes(waiting))
            size = content.tell()
            content.seek(0)
        except FormParserError as error:
            raise BadInput(f"The form is malformed: {_CURE}.") from error
        except OSError as error:
            if is_disk_full(error):
                raise DiskFull from error
            raise
        if not parts.ended or not parts.files:
            raise BadInput(f"The form is cut short, or holds no file: {_CURE}.")
        index = BatchIndex(role=role, source=source, files=parts.files)
        await run_in_threadpool(staged.add_batch, content, index)
    return ReceivedFiles(files=len(parts.files), bytes=size)


class _Parts:
    """Appends each part's bytes to one file."""

    def __init__(self, boundary: bytes, content: IO[bytes]) -> None:
        self.files: list[tuple[str, int]] = []
        self.ended = False
        self._content, self._start = content, 0
        self._field, self._value = bytearray(), bytearray()
        self._name: bytes | None = None
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._field.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_part_data": self._write,
                "on_part_end": self._end_part,
                "on_end": self._end,
            },
        )

    def _end_header(self) -> None:
        if self._field.lower() == b"content-disposition":
            self._name = parse_options_header(bytes(self._value))[1].get(b"filename")
        self._field.clear()
        self._value.clear()

    def _write(self, data: bytes, start: int, end: int) -> None:
        self._content.write(memoryview(data)[start:end])

    def _end_part(self) -> None:
        if self._name is None:
            raise BadInput(f"A part of the form has no filename: {_CURE}.")
        if len(self.files) == MAX_FILES_A_REQUEST:
            raise TooLarge(f"A request takes at most {MAX_FILES_A_REQUEST:,} files: send several requests.")
        # Browsers and HTTP clients escape a quotation mark in this way, as the HTML standard says.
        name = self._name.decode(errors="replace").replace("%22", '"')
        end = self._content.tell()
        self.files.append((name, end - self._start))
        self._name, self._start = None, end

    def _end(self) -> None:
        self.ended = True
