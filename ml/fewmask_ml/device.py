"""Where networks run, and in which precision."""

import ctypes
import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike

from fewmask_ml.errors import FewmaskError

_PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


@dataclass(frozen=True)
class Device:
    place: torch.device
    precision: torch.dtype

    @property
    def is_gpu(self) -> bool:
        return self.place.type == "cuda"

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.place.type, self.precision, enabled=self.precision != torch.float32)

    def send(self, arrays: Sequence[ArrayLike]) -> torch.Tensor:
        """One batch on the device, without waiting for it."""
        batch = torch.from_numpy(np.stack(arrays))
        return (batch.pin_memory() if self.is_gpu else batch).to(self.place, non_blocking=True)

    def __str__(self) -> str:
        name = torch.cuda.get_device_name(self.place) if self.is_gpu else f"CPU x{torch.get_num_threads()}"
        return f"{name}, {str(self.precision).removeprefix('torch.')}"


def choose_device() -> Device:
    """CUDA if there is one, in the fastest safe precision, unless FEWMASK_PRECISION names another."""
    if torch.cuda.is_available():
        place = torch.device("cuda")
        fastest = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    else:
        place = torch.device("cpu")
        # Without these instructions bfloat16 is emulated, and slower than float32.
        fastest = "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
    name = os.environ.get("FEWMASK_PRECISION") or fastest
    if name not in _PRECISIONS:
        raise FewmaskError(f"FEWMASK_PRECISION is '{name}'. Set it to one of: {', '.join(_PRECISIONS)}.")
    return Device(place, _PRECISIONS[name])


def reuse_freed_memory() -> None:
    """By default glibc hands every large tensor back to the kernel, and faults it in again next step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        library = ctypes.CDLL(None)
        library.mallopt(mmap_threshold, 32 << 20)
        library.mallopt(trim_threshold, 1 << 30)
