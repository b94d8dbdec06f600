"""Runs a network for inference: compiled by OpenVINO on a CPU, and in PyTorch otherwise."""

import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from fewmask_ml.device import Device

Runner = Callable[..., tuple[Tensor, ...]]
"""Takes and gives tensors on the device. The results are the caller's to keep."""


def eager_module(module: nn.Module, device: Device) -> Runner:
    """`module` returns a tuple of tensors."""
    module.eval().requires_grad_(False).to(device.place)

    def run(*inputs: Tensor) -> tuple[Tensor, ...]:
        with torch.inference_mode(), device.autocast():
            return tuple(module(*(each.to(device.place) for each in inputs)))

    return run


def compile_module(module: nn.Module, examples: Sequence[Tensor], device: Device) -> Runner:
    """Like `eager_module`, but about twice as fast on a CPU, and only for inputs shaped like `examples`."""
    if device.is_gpu:
        return eager_module(module, device)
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
