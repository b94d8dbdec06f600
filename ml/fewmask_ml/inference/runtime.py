"""Runs a network for inference: in plain PyTorch, compiled by OpenVINO, or as a CUDA graph."""

import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from fewmask_ml.device import Device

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


def compile_module(module: nn.Module, examples: Sequence[Tensor], device: Device) -> Runner:
    """Like `eager_module`, but faster, for one thread at a time and only for inputs like `examples`."""
    return (_cuda_graph if device.is_gpu else _openvino)(module, examples, device)


def _cuda_graph(module: nn.Module, examples: Sequence[Tensor], device: Device) -> Runner:
    """On one image, launching the kernels takes longer than running them. A recording launches them as one.

    `module` must neither copy from the host nor read a value back.
    """
    from torch._inductor.cudagraph_trees import clear_cublas_manager

    eager, held = eager_module(module, device), [each.to(device.place, copy=True) for each in examples]
    graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    with _RECORDING:
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            # The libraries set themselves up on first use, which cannot be recorded.
            eager(*held)
        # The graph gets a cuBLAS workspace of its own, since a shared one could be freed under it.
        with (
            clear_cublas_manager(),
            torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"),
        ):
            results = eager(*held)
    return _Replay(graph, module, held, results)


@dataclass(frozen=True)
class _Replay:
    graph: torch.cuda.CUDAGraph
    module: nn.Module
    """A graph holds only the addresses of the weights, so they must be kept alive."""
    inputs: Sequence[Tensor]
    results: Sequence[Tensor]

    @torch.inference_mode()
    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        for held, given in zip(self.inputs, inputs, strict=True):
            held.copy_(given)
        self.graph.replay()
        return tuple(each.clone() for each in self.results)


def _openvino(module: nn.Module, examples: Sequence[Tensor], device: Device) -> Runner:
    # OpenVINO reports its use as soon as it is imported, unless its telemetry package cannot be imported.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        traced = torch.jit.trace(module.eval(), tuple(examples), check_trace=False)
        model = openvino.convert_model(
            traced, example_input=tuple(examples), input=[e.shape for e in examples]
        )
    options: dict[str, Any] = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "bf16" if device.precision == torch.bfloat16 else "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(model, "CPU", options).create_infer_request()

    def run(*inputs: Tensor) -> tuple[Tensor, ...]:
        results = request.infer([each.contiguous().numpy() for each in inputs], share_inputs=True)
        return tuple(torch.from_numpy(each) for each in results.to_tuple())

    run(*examples)
    return run
