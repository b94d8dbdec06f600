"""Box-guided training: masks teach the shape, and every box teaches that nothing lies outside it."""

from pathlib import Path

from torch import Tensor

from fewmask_ml.dense.augment import Augmenter
from fewmask_ml.dense.chips import Chips
from fewmask_ml.dense.losses import pixel_loss
from fewmask_ml.dense.plan import build, plan, rates, save, seconds_to_train
from fewmask_ml.dense.stream import Stream, split_batch
from fewmask_ml.methods.box_guided.examples import example, fitted_single_share
from fewmask_ml.methods.box_guided.losses import box_consistency, tightness
from fewmask_ml.methods.box_guided.settings import Settings
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.training.loop import Stage, Step, fit
from fewmask_ml.training.run import Run
from fewmask_ml.training.survey import survey


def train(run: Run, settings: Settings, out_dir: Path) -> Path:
    found, samples, classes = survey(run.pool), run.pool.samples, len(run.pool.class_ids)
    if settings.single_share is None:
        settings = settings.model_copy(update={"single_share": fitted_single_share(run.pool, found)})
    layout = plan(run, settings, found)
    network = build(BoxGuided, run, settings, layout)
    if settings.open_gates:
        network.open_gates()
    forward = run.compiled(network, run.remaining())
    augmenter = Augmenter(run.device, settings.augmentation == "strong", found.upright)
    chips, seed = Chips(run.pool, layout, anywhere=0), run.options.seed
    masked = Stream(chips, [sample for sample in samples if sample.has_masks], seed)
    boxed = Stream(chips, [s for s in samples if any(o.box and not o.mask for o in s.objects)], seed)
    either = Stream(chips, [s for s in samples if any(o.box or o.mask for o in s.objects)], seed)

    def loss_of(step: Step) -> Tensor:
        if settings.mask_share is None:
            strong, batch = step.batch_size, either.take(step, step.batch_size)
        else:
            strong, weak = split_batch(step.batch_size, masked, boxed, settings.mask_share)
            batch = masked.take(step, strong) + boxed.take(step, weak)
        views, planes, guides = zip(
            *(
                example(chip, classes, settings, augmenter, step.rng, n < strong)
                for n, chip in enumerate(batch)
            ),
            strict=True,
        )
        images, labels = augmenter.apply([chip.pixels for chip in batch], planes, views, step.rng)
        target, weight, counted = labels.split([classes, classes, 1], 1)
        boxes, spans = (run.device.send(guides) / 255).split([1, classes], 1)
        logits = forward(images, boxes)
        predicted = logits.sigmoid()
        loss = pixel_loss(logits, target, weight, settings.dice_weight)
        loss = loss + settings.box_weight * box_consistency(predicted, boxes, counted)
        if settings.tightness_weight:
            loss = loss + settings.tightness_weight * tightness(predicted, boxes, spans)
        return loss

    stage = Stage(
        "Training the box-guided model",
        seconds_to_train(run),
        layout.batch_size,
        max_steps=settings.max_steps,
        warmup_steps=settings.warmup_steps,
        warmup_from=0.01,
        max_gradient_norm=None if settings.max_steps else 1.0,
    )
    fit(run, stage, network, rates(network, settings, layout), loss_of)
    return save(run, "box-guided", settings, layout, network, out_dir)
