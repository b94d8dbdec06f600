"""One log format for the server and the workers, with secrets taken out."""

import json
import logging
import re
from datetime import UTC, datetime

from fewmask_server.settings import Settings

REQUEST_LOGGER = "fewmask_server.requests"

_OUR_SECRET = re.compile(r"fewmask_[0-9a-f]{64}")
_PASSWORD_IN_URL = re.compile(r"(://[^\s:/@]*:)[^\s/]+@")
_CHATTY_LIBRARIES = ("timm", "alembic", "celery", "httpx", "httpx2", "kombu", "uvicorn")


def _without_secrets(text: str) -> str:
    """Our own messages hold none, but a library's error may quote an address or a header."""
    return _PASSWORD_IN_URL.sub(r"\1***@", _OUR_SECRET.sub("fewmask_***", text))


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")

    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    """Log with `extra={"fields": {...}}` to add keys to the line."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _without_secrets(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, default=str)


def configure_logging(settings: Settings) -> None:
    structured = settings.log_format == "json"
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if structured else TextFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for library in _CHATTY_LIBRARIES:
        logging.getLogger(library).setLevel(logging.WARNING)
    # In a terminal, a line for each request would bury the address and the set-up link.
    logging.getLogger(REQUEST_LOGGER).setLevel(logging.INFO if structured else logging.WARNING)
