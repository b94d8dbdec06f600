"""A stage's state on disk, so that a killed run resumes."""

import re
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn


class Checkpoint:
    def __init__(self, folder: Path | None, stage: str, state: nn.Module, optimizer: torch.optim.Optimizer):
        self._path = folder / f"{re.sub(r'[^a-z0-9]+', '-', stage.lower())}.safetensors" if folder else None
        self._state, self._optimizer = state, optimizer

    def save(self, step: int, fraction: float) -> None:
        if self._path is None:
            return
        tensors = {f"state/{name}": value for name, value in self._state.state_dict().items()}
        if fraction < 1:
            for index, slots in self._optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer/{index}/{name}": value for name, value in slots.items()}
        tensors["position"] = torch.tensor([step, fraction], dtype=torch.float64)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        partial = self._path.with_suffix(".partial")
        save_file({name: value.detach().cpu().contiguous() for name, value in tensors.items()}, partial)
        partial.replace(self._path)

    def restore(self) -> tuple[int, float]:
        """Loads what was saved, and returns its step and fraction. With nothing that fits, those are zero."""
        if self._path is None or not self._path.exists():
            return 0, 0.0
        tensors = load_file(self._path)
        state = {name[6:]: value for name, value in tensors.items() if name.startswith("state/")}
        wanted = self._state.state_dict()
        # Another attempt may have fitted another network to its device and its time.
        if {name: each.shape for name, each in state.items()} != {n: v.shape for n, v in wanted.items()}:
            return 0, 0.0
        self._state.load_state_dict(state)
        parameters = [each for group in self._optimizer.param_groups for each in group["params"]]
        slots: dict[int, dict[str, torch.Tensor]] = {}
        for name, value in tensors.items():
            if name.startswith("optimizer/"):
                _, index, slot = name.split("/")
                # The fused optimiser walks raw memory, so moments need their parameter's layout.
                like = value if slot == "step" else parameters[int(index)]
                slots.setdefault(int(index), {})[slot] = torch.empty_like(like).copy_(value)
        self._optimizer.load_state_dict({**self._optimizer.state_dict(), "state": slots})
        step, fraction = tensors["position"].tolist()
        return int(step), fraction
