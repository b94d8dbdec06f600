"""A typed client. Its results are the server's own schemas, so the two cannot drift apart."""

from fewmask.client.project import Project
from fewmask.client.server import Client
from fewmask_server.annotations.schemas import AnnotatedObject

__all__ = ["AnnotatedObject", "Client", "Project"]
