import time

import pytest
import torch
from torch import nn

from fewmask_ml import Pool, TrainOptions
from fewmask_ml.device import Device
from fewmask_ml.errors import CannotTrain
from fewmask_ml.training import loop
from fewmask_ml.training.loop import Stage, fit, lr_scale
from fewmask_ml.training.run import Run


class Killed(Exception):
    pass


def fitted(options, disturb=lambda step: None, stage=None):
    torch.manual_seed(0)
    network = nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)
    now = time.monotonic()
    run = Run(
        Pool([], [1]), options, Device(torch.device("cpu"), torch.float32), lambda _: None, now, now + 600
    )

    def loss_of(step):
        disturb(step)
        return (network(torch.randn(step.batch_size, 3, 5, 5)) - step.rng.random()).square().mean()

    fit(run, stage or Stage("Stage", 600, 4), network, [(network.parameters(), 0.01)], loss_of)
    return network.weight.detach(), run


def test_a_run_is_repeatable_from_its_seed():
    first, again, other = (fitted(TrainOptions(steps=8, seed=seed))[0] for seed in (1, 1, 2))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_a_killed_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    options = TrainOptions(steps=8, checkpoint_dir=tmp_path)

    def kill(step):
        if step.index == 5:
            raise Killed

    with pytest.raises(Killed):
        fitted(options, kill)
    seen = []
    resumed, _ = fitted(options, lambda step: seen.append(step.index))
    assert seen == [5, 6, 7]
    assert torch.equal(resumed, fitted(TrainOptions(steps=8))[0])


def test_out_of_memory_halves_the_batch():
    sizes = []

    def run_out(step):
        sizes.append(step.batch_size)
        if step.batch_size > 1:
            raise torch.OutOfMemoryError

    fitted(TrainOptions(steps=2), run_out)
    assert sizes == [4, 2, 1, 1]


def test_out_of_memory_while_the_optimiser_sets_itself_up_also_halves_the_batch(monkeypatch):
    sizes, zeros_like = [], torch.zeros_like

    def run_out(*given, **named):
        if sizes == [4]:
            raise torch.OutOfMemoryError
        return zeros_like(*given, **named)

    monkeypatch.setattr(torch, "zeros_like", run_out)
    fitted(TrainOptions(steps=2), lambda step: sizes.append(step.batch_size))
    assert sizes == [4, 2, 2]


def test_the_clock_of_the_schedule_starts_after_a_slow_first_step(monkeypatch):
    clock, fractions = [time.monotonic()], []
    monkeypatch.setattr(loop.time, "monotonic", lambda: clock[0])

    def tick(step):
        fractions.append(step.fraction)
        clock[0] += 1 if step.index else 6

    fitted(TrainOptions(), tick, Stage("Stage", 10, 4))
    assert fractions[:5] == pytest.approx([0, 0, 0.25, 0.5, 0.75])


def test_out_of_memory_on_one_image_names_the_cure():
    def run_out(step):
        raise torch.OutOfMemoryError

    with pytest.raises(CannotTrain, match="smaller encoder"):
        fitted(TrainOptions(steps=2), run_out)


def test_a_stage_ends_at_its_last_step_or_its_time():
    assert fitted(TrainOptions(), stage=Stage("Stage", 600, 4, max_steps=7))[1].steps_taken == {"Stage": 7}
    assert fitted(TrainOptions(), stage=Stage("Stage", 0, 4, max_steps=7))[1].steps_taken == {"Stage": 2}


def test_the_rate_warms_up_then_decays():
    stage = Stage("Stage", 1, 4, max_steps=20_000, warmup_steps=3_000, warmup_from=0.01, decay_power=1)
    shares = [lr_scale(stage, index, index / 20_000) for index in (0, 1_500, 3_000, 11_500)]
    assert shares == pytest.approx([0.01, 0.505, 1, 0.5])
