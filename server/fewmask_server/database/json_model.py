from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel
from sqlalchemy import Dialect, String, TypeDecorator

Model = TypeVar("Model", bound=BaseModel)


class JsonModel(TypeDecorator[Model]):
    """A frozen pydantic model, stored as JSON. Thousands of rows that hold the same one cost one parsing."""

    impl = String
    cache_ok = True

    def __init__(self, model: type[Model]) -> None:
        super().__init__()
        self.model = model

    def process_bind_param(self, value: Model | None, dialect: Dialect) -> str | None:
        return None if value is None else value.model_dump_json()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Model | None:
        return None if value is None else _parsed(self.model, value)


@lru_cache(maxsize=256)
def _parsed(model: type[BaseModel], text: str) -> Any:
    return model.model_validate_json(text)
