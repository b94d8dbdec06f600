"""The Fewmask client: `from fewmask import Client`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fewmask.errors import ApiError, ClientError, JobFailed

if TYPE_CHECKING:
    from fewmask.client import AnnotatedObject, Client, Project

__all__ = ["AnnotatedObject", "ApiError", "Client", "ClientError", "JobFailed", "Project"]


def __getattr__(name: str) -> Any:
    # The command line lives in this package too, and `--help` must not wait for the client's imports.
    if name not in __all__:
        raise AttributeError(f"module 'fewmask' has no attribute {name!r}")
    return getattr(import_module("fewmask.client"), name)
