"""Lets work that nobody waits for step aside in the middle of a network."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch.overrides import TorchFunctionMode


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
        self._pause()
        return func(*args, **(kwargs or {}))
