"""Asking a model, about one image."""

import json
from collections.abc import Sequence
from pathlib import Path

import httpx

from fewmask.client.connection import Connection, given
from fewmask.client.local_files import PathLike

ImageSource = int | bytes | PathLike
"""A stored image's id, a file's bytes, or its path."""
Coordinates = Sequence[Sequence[float]]


def ask(
    connection: Connection,
    image: ImageSource,
    **fields: str | None,
) -> httpx.Response:
    form = given(**fields)
    if isinstance(image, int):
        return connection.send("POST", "/predict", data={**form, "image_id": image})
    content = image if isinstance(image, bytes) else Path(image).read_bytes()
    return connection.send("POST", "/predict", data=form, files={"image": ("image", content)})


def as_json(coordinates: Coordinates | Sequence[float] | float | None) -> str | None:
    if coordinates is None:
        return None
    # NumPy's arrays and numbers are as likely as lists here.
    return json.dumps(coordinates, default=lambda array: array.tolist())
