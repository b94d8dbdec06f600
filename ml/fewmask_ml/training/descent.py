"""One step of gradient descent, for the training loop and for learners that take steps as labels come."""

from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor, nn

from fewmask_ml.device import Device

Groups = Sequence[tuple[Iterable[nn.Parameter], float]]
"""Parameters, and their peak learning rate."""


class Descent:
    def __init__(
        self,
        device: Device,
        groups: Groups,
        weight_decay: float = 0.01,
        max_gradient_norm: float | None = None,
    ) -> None:
        self._device, self._max_gradient_norm = device, max_gradient_norm
        self._peaks = [peak for _, peak in groups]
        self.optimizer = torch.optim.AdamW(
            [
                {"params": [each for each in group if each.requires_grad], "lr": peak}
                for group, peak in groups
            ],
            weight_decay=weight_decay,
            fused=True,
        )
        self._scaler = self._new_scaler()

    def step(self, loss_of: Callable[[], Tensor], lr_scale: float) -> Tensor:
        """`loss_of` runs under autocast. `lr_scale` is this step's share of the peak learning rates."""
        optimizer, scaler = self.optimizer, self._scaler
        for group, peak in zip(optimizer.param_groups, self._peaks, strict=True):
            group["lr"] = peak * lr_scale
        with self._device.autocast():
            loss = loss_of()
        scaler.scale(loss).backward()
        if self._max_gradient_norm:
            scaler.unscale_(optimizer)
            parameters = [each for group in optimizer.param_groups for each in group["params"]]
            nn.utils.clip_grad_norm_(parameters, self._max_gradient_norm, foreach=True)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        return loss.detach()

    def forget_failed_step(self) -> None:
        """Frees what compiled code holds, and drops the moments that AdamW had only begun to make."""
        torch.compiler.reset()
        self.optimizer.zero_grad()
        self._scaler = self._new_scaler()
        for parameter in [each for each, kept in self.optimizer.state.items() if "exp_avg_sq" not in kept]:
            del self.optimizer.state[parameter]

    def _new_scaler(self) -> torch.amp.GradScaler:
        return torch.amp.GradScaler(self._device.place.type, enabled=self._device.precision == torch.float16)
