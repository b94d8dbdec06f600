"""Says in the OpenAPI document what the middleware requires, which FastAPI cannot see."""

from typing import Any

from fastapi import FastAPI

from fewmask_server.security.authentication import PUBLIC_ROUTES


def describe_authentication(app: FastAPI) -> None:
    generate = app.openapi

    def document() -> dict[str, Any]:
        api = generate()
        api["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in api["paths"].items():
            for method, operation in operations.items():
                operation["security"] = [] if (method.upper(), path) in PUBLIC_ROUTES else [{"token": []}]
        return api

    app.openapi = document  # type: ignore[method-assign]
