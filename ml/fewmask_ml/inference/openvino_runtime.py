"""Compiles a network for the CPU: `torch.export`, then OpenVINO.

Exporting takes seconds, so the graph is exported with its weights as inputs and kept. A later version of the
same network only has its weights put in.
"""

import logging
import sys
import threading
import warnings
from collections.abc import Callable, Hashable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class _Graph(NamedTuple):
    model: Any
    places: list[int]
    """Which of the weights and inputs each of its parameters is. Those that it never reads have none."""


# Exporting changes global state of PyTorch.
_EXPORTING = threading.Lock()
_graphs: dict[Hashable, _Graph] = {}


class _Weightless(nn.Module):
    """Takes a module's weights, and then its inputs."""

    def __init__(self, module: nn.Module, names: Sequence[str]) -> None:
        super().__init__()

        def call(tensors: Sequence[Tensor]) -> Any:
            weights = dict(zip(names, tensors, strict=False))
            return torch.func.functional_call(module, weights, tuple(tensors[len(names) :]))

        self._call = call

    def forward(self, *tensors: Tensor) -> Any:
        return self._call(tensors)


def _convert(module: nn.Module, names: Sequence[str], tensors: Sequence[Tensor]) -> _Graph:
    import openvino

    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.export.export(_Weightless(module.eval(), names), tuple(tensors))
        level = logging.root.level
        try:
            model = openvino.convert_model(program)
        finally:
            # A conversion silences the whole process's warnings, and one that fails leaves them so.
            logging.root.setLevel(level)
    placeholders = list(program.graph_signature.user_inputs)
    return _Graph(model, [placeholders.index(each.friendly_name) for each in model.get_parameters()])


def compile_for_cpu(
    module: nn.Module, examples: Sequence[Tensor], precision: torch.dtype, architecture: Hashable | None
) -> Callable[..., tuple[Tensor, ...]]:
    # OpenVINO reports its use as soon as it is imported, unless its telemetry package cannot be imported.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    weights = {name: each.detach() for name, each in chain(module.named_parameters(), module.named_buffers())}
    tensors = [*weights.values(), *examples]
    with _EXPORTING:
        graph = _graphs.get(architecture) or _convert(module, list(weights), tensors)
        if architecture is not None:
            _graphs[architecture] = graph
        model = graph.model.clone()
    for parameter, place in zip(model.get_parameters(), graph.places, strict=True):
        if place < len(weights):
            parameter.output(0).replace(openvino.op.Constant(tensors[place].contiguous().numpy()).output(0))
            model.remove_parameter(parameter)
    used = [place - len(weights) for place in graph.places if place >= len(weights)]
    model.reshape({port: list(examples[place].shape) for port, place in enumerate(used)})
    options = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "bf16" if precision == torch.bfloat16 else "f32",
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(model, "CPU", options).create_infer_request()
    running = threading.Lock()

    def run(*inputs: Tensor) -> tuple[Tensor, ...]:
        arrays = [inputs[place].contiguous().numpy() for place in used]
        with running:
            results = request.infer(arrays, share_inputs=True)
        return tuple(torch.from_numpy(each) for each in results.to_tuple())

    run(*examples)
    return run
