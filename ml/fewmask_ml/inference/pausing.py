"""Lets work that nobody waits for step aside in the middle of a network."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from torch.overrides import TorchFunctionMode

_may_pause = ContextVar("may_pause", default=True)


@contextmanager
def without_pauses() -> Iterator[None]:
    """For work that holds a lock, which the request that it would make way for may need."""
    before = _may_pause.set(False)
    try:
        yield
    finally:
        _may_pause.reset(before)


class Pausing(TorchFunctionMode):
    """Within this context, and in this thread only, `pause` is called before each torch operation."""

    def __init__(self, pause: Callable[[], object]) -> None:
        super().__init__()
        self._pause = pause

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if _may_pause.get():
            self._pause()
        return func(*args, **(kwargs or {}))
