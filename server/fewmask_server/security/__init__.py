"""What every request passes before it reaches a route.

All of it is plain ASGI middleware: it is on every hot path, and must refuse before a body is read.
"""

import anyio
from fastapi import FastAPI

from fewmask_server.context import Context
from fewmask_server.operations.metrics import Metrics
from fewmask_server.operations.requests import ObserveRequests
from fewmask_server.security.authentication import Authenticate
from fewmask_server.security.bodies import LimitBodies
from fewmask_server.security.headers import SecurityHeaders
from fewmask_server.security.openapi import describe_authentication
from fewmask_server.security.origins import CheckOrigin

_HASHES_AT_ONCE = 2


def protect(app: FastAPI, context: Context) -> None:
    app.state.metrics = Metrics(context.database)
    app.state.hashing_turns = anyio.Semaphore(_HASHES_AT_ONCE)
    describe_authentication(app)
    # A request meets these from the last to the first.
    app.add_middleware(LimitBodies, context)
    app.add_middleware(Authenticate, context.database)
    app.add_middleware(CheckOrigin, context.settings)
    app.add_middleware(SecurityHeaders)
    app.add_middleware(ObserveRequests, app.state.metrics)
