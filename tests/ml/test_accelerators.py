"""What a GPU needs of the code, checked without one.

Tensors on PyTorch's `meta` device have no values, so reading one back fails where a GPU would be waited for.
"""

import contextlib

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from fewmask_ml import TrainOptions
from fewmask_ml.catalogue import method_module, resolve_settings
from fewmask_ml.dense.settings import Layout
from fewmask_ml.device import Device
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.models.prompt import GRID, HINTS, SIZE, TOKENS, PromptNetwork
from fewmask_ml.models.segmenters import Mirrored, Segmenter
from fewmask_ml.training.loop import Step
from fewmask_ml.training.run import Run
from tests.ml.scenes import SMALL, disc_pool

META = torch.device("meta")
LAYOUT = Layout(encoder="convnext_atto", size=64, fine=True)


class Waits(TorchFunctionMode):
    """Lists the calls that take numbers or a tensor from the host to the device, and wait for it."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        given = [each for arg in args for each in (arg if isinstance(arg, list | tuple) else [arg])]
        tensors = [each for each in (*given, result) if isinstance(each, torch.Tensor)]
        from_host = function in (torch.tensor, torch.as_tensor) or any(t.is_cpu and t.ndim for t in tensors)
        if from_host and any(each.is_meta for each in tensors) and not (kwargs or {}).get("non_blocking"):
            self.calls.append(function.__name__)
        return result


def waits_of(action):
    with Waits() as waits:
        action()
    return waits.calls


@pytest.fixture(autouse=True)
def no_autocast(monkeypatch):
    """The meta device has none."""
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())


class Stepped(Exception):
    pass


@pytest.mark.parametrize(
    ("method", "preset", "weak"),
    [
        ("box-guided", "paper", "box"),
        pytest.param("box-guided", "default", "box", marks=pytest.mark.filterwarnings("ignore:.*non-meta")),
        ("pnl", "paper", None),
        ("automatic", "default", None),
    ],
)
def test_a_training_step_never_waits_for_the_device(method, preset, weak, tmp_path, monkeypatch):
    training = method_module(method, "training")

    def one_step(run, stage, network, groups, loss_of):
        assert waits_of(lambda: loss_of(Step(0, 0, 2, np.random.default_rng(0)))) == []
        raise Stepped

    monkeypatch.setattr(training, "fit", one_step)
    device = Device(META, torch.float32)
    run = Run(disc_pool(weak, 2, 2), TrainOptions(), device, lambda _: None, 0, float("inf"))
    with pytest.raises(Stepped):
        training.train(run, resolve_settings(method, preset, {**SMALL, "pretrained": False}), tmp_path)


def test_the_watch_sees_what_waits():
    assert waits_of(lambda: torch.ones(2).to(META, non_blocking=True)) == []
    assert waits_of(lambda: torch.ones(2).to(META)) == ["to"]
    assert "tensor" in waits_of(lambda: torch.tensor([1], device=META))


def test_served_networks_can_be_recorded_as_cuda_graphs():
    with META:
        images, boxes = torch.empty(1, 3, 64, 64), torch.empty(1, 1, 64, 64)
        pixels = torch.empty(1, SIZE, SIZE, 3, dtype=torch.uint8)
        prompts = torch.empty(1, TOKENS, 3), torch.empty(1, HINTS, GRID, GRID), torch.zeros(1).long()
    guided, automatic, prompted = (
        each.eval().to(META)
        for each in (BoxGuided(LAYOUT, 2), Mirrored(Segmenter(LAYOUT, 2)), PromptNetwork(2, SIZE))
    )

    @torch.no_grad()
    def answer():
        guided(images, boxes)
        automatic(images)
        prompted.decode(prompted.encode(pixels), *prompts)

    # A recording, too, follows one plain run.
    answer()
    assert waits_of(answer) == []
