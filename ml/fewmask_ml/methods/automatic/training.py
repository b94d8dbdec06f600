"""The automatic model: trained on masks, and on pseudo-masks where a prompt model is at hand."""

from pathlib import Path

import numpy as np
from torch import Tensor

from fewmask_ml.dense.augment import Augmenter
from fewmask_ml.dense.chips import Chips, PseudoObject
from fewmask_ml.dense.labels import paint, require_background
from fewmask_ml.dense.losses import pixel_loss
from fewmask_ml.dense.plan import build, plan, rates, save, seconds_to_train
from fewmask_ml.dense.stream import Stream, split_batch
from fewmask_ml.inference import Predictor
from fewmask_ml.methods.automatic.completion import complete_pool
from fewmask_ml.methods.automatic.settings import Settings
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.training.loop import Stage, Step, fit
from fewmask_ml.training.run import Run
from fewmask_ml.training.survey import survey


def train(run: Run, settings: Settings, out_dir: Path, prompter: Predictor | None = None) -> Path:
    """With no `prompter` it learns from the masks alone, which is the baseline of the other methods."""
    found, classes, seed = survey(run.pool), len(run.pool.class_ids), run.options.seed
    layout = plan(run, settings, found)
    network = build(Segmenter, run, settings, layout)
    completed = complete_pool(run, settings, prompter, found) if prompter else []
    confirmed = [sample for sample in run.pool.samples if sample.has_masks or sample.fully_masked]
    require_background(confirmed + completed)
    augmenter = Augmenter(run.device, settings.augmentation == "strong", found.upright)
    chips = Chips(run.pool, layout)
    masked, pseudo = Stream(chips, confirmed, seed), Stream(chips, completed, seed)
    forward = run.compiled(network, run.remaining())

    def loss_of(step: Step) -> Tensor:
        strong, weak = split_batch(step.batch_size, masked, pseudo, settings.mask_share)
        batch = masked.take(step, strong) + pseudo.take(step, weak)
        planes = [np.concatenate(paint(chip, classes, layout.separate)) for chip in batch]
        views = [augmenter.view(step.rng) for _ in batch]
        images, labels = augmenter.apply([chip.pixels for chip in batch], planes, views, step.rng)
        target, weight = labels.chunk(2, 1)
        return pixel_loss(forward(images), target, weight, settings.dice_weight)

    stage = Stage(
        "Training the automatic model", seconds_to_train(run), layout.batch_size, max_gradient_norm=1
    )
    fit(run, stage, network, rates(network, settings, layout), loss_of)
    count = sum(isinstance(each, PseudoObject) for sample in completed for each in sample.objects)
    return save(run, "automatic", settings, layout, network, out_dir, pseudo_masks=count)
