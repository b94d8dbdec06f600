"""How a client finds a server on this machine, when it is told no address or token.

Each running server leaves a note of its address and data folder. The token is read from that folder, so it
is only ever sent to the server that wrote it. No address is ever guessed: anyone may be listening there.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fewmask.errors import ClientError

DEFAULT_DATA = Path("fewmask-data")
DEFAULT_PORT = 8000
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}"


class _Note(NamedTuple):
    url: str
    data: str
    pid: int
    started: float


def announce(url: str, data: Path) -> None:
    """Note where this process serves, so that commands find it from any folder."""
    note = _Note(_normal(url), str(data.resolve()), os.getpid(), _start_time(os.getpid()) or 0)
    # A container may have no writable home; its clients are given FEWMASK_URL.
    with suppress(OSError):
        _notes_folder().mkdir(parents=True, exist_ok=True)
        _running()
        (_notes_folder() / f"{note.pid}.json").write_text(json.dumps(note._asdict()))


def find_server(url: str | None, token: str | None) -> tuple[str, str]:
    """The address and token: as given, else from the environment, else those of a local server."""
    url = url or os.environ.get("FEWMASK_URL")
    token = token or os.environ.get("FEWMASK_TOKEN")
    if url and token:
        return url, token
    if url:
        note = next((note for note in _running() if note.url == _normal(url)), None)
        if note is None:
            raise ClientError(
                f"There is no token for {url}: set FEWMASK_TOKEN to an API token of that server."
            )
    else:
        note = _choose(_running())
    return note.url, token or _admin_token(Path(note.data))


def _choose(notes: list[_Note]) -> _Note:
    named = os.environ.get("FEWMASK_DATA")
    own_data = Path(named or DEFAULT_DATA).expanduser().resolve()
    if own := [note for note in notes if Path(note.data) == own_data]:
        return own[0]
    if named:
        raise ClientError(
            f"No server is running on {own_data}, which FEWMASK_DATA names: start it with `fewmask serve`, or"
            " set FEWMASK_URL and FEWMASK_TOKEN."
        )
    likeliest = [note for note in notes if note.url == DEFAULT_URL] or notes
    if not likeliest:
        raise ClientError(
            "No Fewmask server of yours is running here: start one with `fewmask serve`, or set both"
            " FEWMASK_URL and FEWMASK_TOKEN."
        )
    if len({note.data for note in likeliest}) > 1:
        addresses = ", ".join(sorted(note.url for note in likeliest))
        raise ClientError(f"Several Fewmask servers are running ({addresses}): set FEWMASK_URL to one.")
    return likeliest[0]


def _admin_token(data: Path) -> str:
    path = data / "admin-token"
    try:
        return path.read_text().strip()
    except OSError as error:
        raise ClientError(f"{path} cannot be read: set FEWMASK_TOKEN to an API token.") from error


def _running() -> list[_Note]:
    """Also clears away the notes of servers that have ended."""
    notes = []
    for path in _notes_folder().glob("*.json"):
        with suppress(OSError, ValueError):  # Another process is writing or clearing it.
            note = _Note(**json.loads(path.read_text()))
            # Process ids are used again; with the start time they are not.
            if abs((_start_time(note.pid) or 0) - note.started) < 2:
                notes.append(note)
            else:
                path.unlink()
    return notes


def _start_time(pid: int) -> float | None:
    import psutil

    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return None


def _notes_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "fewmask" / "servers"


def _normal(url: str) -> str:
    return url.rstrip("/").replace("//localhost:", "//127.0.0.1:").replace("//0.0.0.0:", "//127.0.0.1:")
