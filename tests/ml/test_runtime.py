import logging
import threading

import pytest
import torch
from torch import nn

from fewmask_ml import device as devices
from fewmask_ml.cache import ByteCache
from fewmask_ml.device import Device, choose_device, fault_of
from fewmask_ml.errors import FewmaskError
from fewmask_ml.inference.pausing import Pausing
from fewmask_ml.inference.runtime import compile_module

CPU = Device(torch.device("cpu"), torch.float32)
IMAGES = torch.randn(1, 3, 8, 8, generator=torch.Generator().manual_seed(0))


class Small(nn.Module):
    def __init__(self, seed):
        super().__init__()
        torch.manual_seed(seed)
        self.unused = nn.Linear(2, 2)
        self.layers = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4)).eval()
        self.layers[1].running_mean.normal_()

    def forward(self, images):
        return (self.layers(images),)


def test_versions_of_one_architecture_are_exported_once_and_keep_their_own_weights(monkeypatch, caplog):
    first = compile_module(Small(1), [IMAGES], CPU, Small)
    monkeypatch.delattr(torch.export, "export")
    second = compile_module(Small(2), [IMAGES], CPU, Small)
    assert "eager PyTorch" not in caplog.text
    with torch.no_grad():
        torch.testing.assert_close([first(IMAGES), second(IMAGES)], [Small(1)(IMAGES), Small(2)(IMAGES)])


def test_a_network_that_cannot_be_compiled_still_answers_and_the_log_says_why(caplog):
    class Branching(nn.Module):
        def forward(self, images):
            return (images * 2 if images.abs().sum() > 0 else images,)

    torch.testing.assert_close(compile_module(Branching(), [IMAGES], CPU)(IMAGES)[0], IMAGES * 2)
    (record,) = [each for each in caplog.records if "eager PyTorch" in each.message]
    assert record.exc_info


def test_a_device_is_used_only_if_a_trial_works_there(monkeypatch, caplog):
    assert fault_of(torch.device("cpu")) is None
    assert fault_of(torch.device("cuda", 99))
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda: torch.device("cuda", 99))
    monkeypatch.setattr(devices, "_working_place", devices._working_place.__wrapped__)
    with caplog.at_level(logging.INFO):
        assert choose_device().place.type == "cpu"
    assert "cuda does not work here" in caplog.text


def test_a_named_device_that_does_not_work_is_refused(monkeypatch):
    monkeypatch.setenv("FEWMASK_DEVICE", "cuda" if torch.backends.mps.is_available() else "mps")
    with pytest.raises(FewmaskError, match="does not work here"):
        choose_device()
    monkeypatch.setenv("FEWMASK_DEVICE", "gpu")
    with pytest.raises(FewmaskError, match="auto, cpu, cuda, mps"):
        choose_device()


def test_work_that_is_paused_never_holds_a_cache_that_the_request_needs():
    cache = ByteCache(IMAGES.nbytes, lambda tensor: tensor.nbytes)
    answered = []

    def answer_a_request():
        request = threading.Thread(target=cache.get, args=("request", lambda: IMAGES), daemon=True)
        request.start()
        request.join(5)
        answered.append(not request.is_alive())

    with Pausing(answer_a_request):
        cache.get("ahead", lambda: IMAGES + 1)
    assert len(answered) > 1
    assert all(answered)
