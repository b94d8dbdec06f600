"""Keeps other web sites from using a visitor's browser against this server."""

import ipaddress
import re
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp

from fewmask_server.errors import ApiError, Forbidden
from fewmask_server.security.guard import READING_METHODS, Guard
from fewmask_server.settings import Settings

_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[a-z0-9_.-]+?)\.?)(?::\d+)?")


class ForeignHost(ApiError):
    status = 400


def _host_name(header: str) -> str:
    host = _HOST.fullmatch(header.strip().lower())
    return "" if host is None else host["ipv6"] or host["name"]


class CheckOrigin(Guard):
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        super().__init__(app)
        self._public_host = urlsplit(settings.public_url or "").netloc.lower()
        machine = socket.gethostname()
        hosts = ["localhost", machine, f"{machine}.local", self._public_host]
        self._names = {_host_name(host) for host in hosts + settings.allowed_hosts.split(",")} - {""}

    async def check(self, request: HTTPConnection) -> None:
        if not self._is_our_host(_host_name(request.headers.get("host", ""))):
            raise ForeignHost(
                "This server does not answer to that host name; use its IP address, or have its operator "
                "set FEWMASK_PUBLIC_URL or FEWMASK_ALLOWED_HOSTS."
            )
        if request.scope["method"] not in READING_METHODS and not self._is_from_our_page(request.headers):
            raise Forbidden("A page of another site may not change anything here; use Fewmask's own pages.")

    def _is_our_host(self, name: str) -> bool:
        """DNS rebinding needs a name that the attacker controls, so any IP address is safe."""
        if name in self._names:
            return True
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return False
        return True

    def _is_from_our_page(self, headers: Headers) -> bool:
        if site := headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        # Over plain HTTP browsers send only Origin. Other programs send neither.
        origin = headers.get("origin")
        hosts = (headers["host"].lower(), self._public_host or None)
        return origin is None or origin.lower().partition("://")[2] in hosts
