"""Trains a finder as a job does: from nothing, until the time is up."""

import time
from pathlib import Path

from fewmask_ml.dense.labels import require_background
from fewmask_ml.methods.finder.encoding import shared_encoder
from fewmask_ml.methods.finder.learner import FinderLearner
from fewmask_ml.methods.finder.settings import Settings
from fewmask_ml.training.run import Run

_STAGE = "Training the finder"
_SAVING_SECONDS, _LEAST_STEPS = 0.5, 20


def train(run: Run, settings: Settings, out_dir: Path) -> Path:
    """It keeps no checkpoint: most of its time goes on encoding tiles, which would be lost all the same."""
    require_background(run.pool.samples)
    encoder = shared_encoder(run.pretrained, run.device)
    learner = FinderLearner(encoder, run.pool.class_ids, settings, run.options.seed)
    learner.study(run.pool, {})
    started, seconds, fraction = time.monotonic(), max(run.remaining() - _SAVING_SECONDS, 1), 0.0
    while fraction < 1:
        loss = learner.step(min(2 * (1 - fraction), 1))
        by_clock = min((time.monotonic() - started) / seconds, learner.steps / _LEAST_STEPS)
        fraction = learner.steps / run.options.steps if run.options.steps else by_clock
        if learner.steps % _LEAST_STEPS == 0:
            run.report(_STAGE, learner.steps, float(loss))
    run.steps_taken[_STAGE] = learner.steps
    return learner.save(out_dir, run.record())
