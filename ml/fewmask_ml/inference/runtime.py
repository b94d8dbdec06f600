"""Runs a network for inference: in plain PyTorch, compiled by OpenVINO, or as a CUDA graph."""

import logging
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from fewmask_ml.device import Device
from fewmask_ml.inference.openvino_runtime import compile_for_cpu
from fewmask_ml.inference.pausing import without_pauses

logger = logging.getLogger(__name__)

Runner = Callable[..., tuple[Tensor, ...]]
"""Takes and gives tensors on the device. The results are the caller's to keep."""

# CUDA allows a process one recording at a time.
_RECORDING = threading.Lock()


def eager_module(module: nn.Module, device: Device) -> Runner:
    """`module` returns a tuple of tensors."""
    module.eval().requires_grad_(False).to(device.place)

    def run(*inputs: Tensor) -> tuple[Tensor, ...]:
        with torch.inference_mode(), device.autocast():
            return tuple(module(*(each.to(device.place) for each in inputs)))

    return run


def compile_module(
    module: nn.Module, examples: Sequence[Tensor], device: Device, architecture: Hashable | None = None
) -> Runner:
    """Like `eager_module`, but faster, and only for inputs like `examples`.

    Modules with an equal `architecture` differ only in their weights, and all but the first compile quickly.
    """
    try:
        if device.is_cuda:
            return _cuda_graph(module, examples, device)
        if device.place.type == "cpu":
            return compile_for_cpu(module, examples, device.precision, architecture)
    except Exception:
        # Three libraries take part, each with errors of its own, and a slower answer is better than none.
        logger.warning("A network could not be compiled, so it answers in eager PyTorch.", exc_info=True)
    return eager_module(module, device)


def _cuda_graph(module: nn.Module, examples: Sequence[Tensor], device: Device) -> Runner:
    """On one image, launching the kernels takes longer than running them. A recording launches them as one.

    `module` must neither copy from the host nor read a value back.
    """
    eager, held = eager_module(module, device), [each.to(device.place, copy=True) for each in examples]
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with _RECORDING:
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            # The libraries set themselves up on first use, which cannot be recorded.
            eager(*held)
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            results = eager(*held)
    return _Replay(graph, module, held, results)


@dataclass(frozen=True)
class _Replay:
    graph: torch.cuda.CUDAGraph
    module: nn.Module
    """A graph holds only the addresses of the weights, so they must be kept alive."""
    inputs: Sequence[Tensor]
    results: Sequence[Tensor]
    running: threading.Lock = field(default_factory=threading.Lock)

    @torch.inference_mode()
    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        with without_pauses(), self.running:
            for held, given in zip(self.inputs, inputs, strict=True):
                held.copy_(given)
            self.graph.replay()
            return tuple(each.clone() for each in self.results)
