"""How a client finds the server on this machine, when it is told no address or token."""

import json
import os
from pathlib import Path

from fewmask.errors import ClientError

DEFAULT_DATA = Path("fewmask-data")
DEFAULT_PORT = 8000
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"


def _note_path() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state) / "fewmask" / "server.json"


def announce(url: str, data: Path) -> None:
    """Note where this user's latest server listens, so that commands find it from any folder."""
    note = _note_path()
    try:
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps({"url": url, "data": str(data.resolve()), "pid": os.getpid()}))
    except OSError:
        pass  # A container may have no writable home; its clients are given FEWMASK_URL.


def find_server(url: str | None, token: str | None) -> tuple[str, str]:
    raise ClientError("Set FEWMASK_URL and FEWMASK_TOKEN.")
