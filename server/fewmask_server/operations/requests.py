"""Times each request, for the metrics and the log."""

import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fewmask_server.operations.logs import REQUEST_LOGGER
from fewmask_server.operations.metrics import Metrics

logger = logging.getLogger(REQUEST_LOGGER)


class ObserveRequests:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        status = 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        started = time.perf_counter()
        try:
            await self.app(scope, receive, send_noting_status)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's name, because callers can make up any number of paths.
        route = getattr(scope.get("route"), "name", None) or "none"
        self._metrics.count_request(route, status, seconds)
        level = logging.ERROR if status == 500 else logging.INFO
        if not logger.isEnabledFor(level) or (route == "health" and status == 200):
            return
        fields = {
            "method": scope["method"],
            "route": route,
            "status": status,
            "milliseconds": round(seconds * 1000, 1),
            "user": getattr(scope.get("user"), "id", None),
            "address": (scope.get("client") or [None])[0],
        }
        # Never the query, which may hold a patient's name. The raw path cannot hold a line break.
        path = scope["raw_path"].decode("latin-1")
        logger.log(level, "%s %s %d", scope["method"], path, status, extra={"fields": fields})
