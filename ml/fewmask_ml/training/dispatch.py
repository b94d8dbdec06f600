"""From a method's name to its saved models."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from fewmask_ml.audit import audit
from fewmask_ml.catalogue import Method, method_module, resolve_settings
from fewmask_ml.errors import CannotTrain
from fewmask_ml.inference import load_predictor, worth_compiling
from fewmask_ml.masks import area
from fewmask_ml.options import Progress, TrainOptions
from fewmask_ml.pool import Pool
from fewmask_ml.saved import INFO_FILE

# The prompt model stops gaining long before the automatic one does.
_PROMPT_SHARE = 0.55
_PROMPT_MOST_SECONDS = 170.0


def check_pool(pool: Pool) -> None:
    if not any(each.mask and area(each.mask) for sample in pool.samples for each in sample.objects):
        raise CannotTrain("There are no confirmed masks to train on. Confirm about five, then train again.")


def train(
    method: Method,
    pool: Pool,
    out_dir: Path,
    options: TrainOptions | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
) -> Iterator[Path]:
    """Yields each model's folder, `out_dir/KIND`, as soon as it is saved. `auto` yields up to two.

    The clock runs on while the caller handles a folder. When `auto` resumes from checkpoints and `out_dir`
    holds its prompt model already, that one is yielded again without training.
    """
    started = time.monotonic()
    options = options or TrainOptions()
    settings = resolve_settings(method, options.preset, options.settings)
    check_pool(pool)
    pool = replace(pool, samples=audit(pool.samples).samples)

    import torch

    from fewmask_ml.device import choose_device, reuse_freed_memory
    from fewmask_ml.training.run import Run

    reuse_freed_memory()
    torch.manual_seed(options.seed)
    run = Run(pool, options, choose_device(), progress, started, started + options.minutes * 60)
    if method != "auto":
        yield method_module(method, "training").train(run, settings, out_dir / method)
        return

    folder = out_dir / "prompt"
    # Only a complete image shows an automatic model what background is.
    both = any(sample.complete for sample in pool.samples)
    if not (options.checkpoint_dir and (folder / INFO_FILE).exists()):
        part = run.part(min(run.remaining() * _PROMPT_SHARE, _PROMPT_MOST_SECONDS)) if both else run
        method_module("prompt", "training").train(part, resolve_settings("prompt", "default", {}), folder)
    yield folder
    if both:
        weak_labels = sum(not each.mask for sample in pool.samples for each in sample.objects)
        prompter = load_predictor(folder, compiled=worth_compiling(weak_labels))
        yield method_module("automatic", "training").train(run, settings, out_dir / "automatic", prompter)
