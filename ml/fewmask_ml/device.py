"""Where networks run, and in which precision."""

import ctypes
import logging
import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch.nn import functional

from fewmask_ml.errors import FewmaskError
from fewmask_ml.options import DeviceSetting, device_setting

logger = logging.getLogger(__name__)

_PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True)
class Device:
    place: torch.device
    precision: torch.dtype

    @property
    def is_cuda(self) -> bool:
        return self.place.type == "cuda"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.place.type, self.precision, enabled=self.precision != torch.float32)

    def send(self, arrays: Sequence[ArrayLike]) -> torch.Tensor:
        """One batch on the device, without waiting for it."""
        batch = torch.from_numpy(np.stack(arrays))
        return (batch.pin_memory() if self.is_cuda else batch).to(self.place, non_blocking=True)

    def __str__(self) -> str:
        others = {"cpu": f"CPU x{torch.get_num_threads()}", "mps": "Apple GPU"}
        name = torch.cuda.get_device_name(self.place) if self.is_cuda else others.get(self.place.type)
        return f"{name}, {str(self.precision).removeprefix('torch.')}"


def choose_device() -> Device:
    """What FEWMASK_DEVICE and FEWMASK_PRECISION name. By default, the best that works on this machine."""
    place = _working_place(device_setting())
    if place.type == "cuda":
        fastest = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    else:
        # Without these instructions bfloat16 is emulated, and slower than float32.
        native = place.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        fastest = "bfloat16" if native else "float32"
    name = os.environ.get("FEWMASK_PRECISION") or fastest
    if name not in _PRECISIONS:
        raise FewmaskError(f"FEWMASK_PRECISION is '{name}'. Set it to one of: {', '.join(_PRECISIONS)}.")
    return Device(place, _PRECISIONS[name])


@cache
def _working_place(wanted: DeviceSetting) -> torch.device:
    if wanted == "auto":
        # Without the check, PyTorch names the accelerator that it was built for, present or not.
        built_for = torch.accelerator.current_accelerator()
        if built_for is None or built_for.type not in ("cuda", "mps"):
            return torch.device("cpu")
        if fault := fault_of(built_for):
            logger.info("Models run on the CPU, since %s does not work here: %s", built_for.type, fault)
            return torch.device("cpu")
        return built_for
    if fault := fault_of(torch.device(wanted)):
        raise FewmaskError(f"FEWMASK_DEVICE is {wanted}, which does not work here: {fault} Set it to auto.")
    return torch.device(wanted)


def fault_of(place: torch.device) -> str | None:
    """Why a small training step fails there, or None. A listed GPU may still lack kernels or a driver."""
    try:
        with torch.inference_mode(False), torch.enable_grad():
            weight = torch.ones(8, 8, 3, 3, device=place, requires_grad=True)
            maps = functional.conv2d(torch.ones(1, 8, 10, 10, device=place), weight)
            (
                functional.interpolate(maps, scale_factor=2.0, mode="bicubic") @ maps.new_ones(16)
            ).sum().backward()
        right = weight.grad is not None and abs(float(weight.grad.mean()) - 256) < 1
    except (RuntimeError, AssertionError, ImportError) as error:
        return str(error).partition("\n")[0]
    return None if right else "a trial computation gave a wrong result."


def reuse_freed_memory() -> None:
    """By default glibc hands every large tensor back to the kernel, and faults it in again next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        library = ctypes.CDLL(None)
        library.mallopt(mmap_threshold, 32 << 20)
        library.mallopt(trim_threshold, 1 << 30)
