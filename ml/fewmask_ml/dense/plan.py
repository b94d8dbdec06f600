"""Fits a network's size to the device, the time and the pool's objects, then builds and saves it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import torch
from torch import nn

from fewmask_ml.catalogue import ModelKind
from fewmask_ml.dense.settings import DenseSettings, Layout
from fewmask_ml.errors import CannotTrain
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.models.encoders import REPOSITORIES, Encoder
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.saved import ModelInfo, save_model
from fewmask_ml.training.run import Run
from fewmask_ml.training.survey import Survey

Network = TypeVar("Network", BoxGuided, Segmenter)

_LAYOUT_FILE = "layout.json"
# In input pixels. The outline of anything thinner is spoilt by an answer at half the resolution.
_FINE_THICKNESS = 8
# From how much work each layout pays: seconds of one bfloat16 core, or of a GPU.
_CPU_LAYOUTS = (
    (0, Layout(encoder="convnext_atto", size=192, frozen_stages=1)),
    (60, Layout(encoder="convnext_tiny", size=224, frozen_stages=2)),
    (400, Layout(encoder="convnext_tiny", size=256, frozen_stages=2)),
    (3000, Layout(encoder="convnext_tiny", size=352, frozen_stages=1)),
)
_GPU_LAYOUTS = (
    (0, Layout(encoder="convnext_tiny", size=384, batch_size=8, decoder_width=256)),
    (1500, Layout(encoder="convnext_base", size=512, batch_size=4, decoder_width=256)),
)


def plan(run: Run, settings: DenseSettings, found: Survey) -> Layout:
    """What the settings fix, with the rest fitted. A resumed run has less time, but keeps its layout."""
    kept = run.options.checkpoint_dir / _LAYOUT_FILE if run.options.checkpoint_dir else None
    if kept and kept.exists():
        return Layout.model_validate_json(kept.read_bytes())
    layout = _fitted(run, settings, found)
    if kept:
        keep(kept, layout.model_dump_json().encode())
    return layout


def keep(path: Path, content: bytes) -> None:
    """Writes a file that a resumed run finds whole, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(content)
    partial.replace(path)


def _fitted(run: Run, settings: DenseSettings, found: Survey) -> Layout:
    work = run.options.minutes * 60
    if not run.device.is_cuda:
        work *= torch.get_num_threads() ** 0.8 * (1 if run.device.precision == torch.bfloat16 else 0.45)
    layouts = _GPU_LAYOUTS if run.device.is_cuda else _CPU_LAYOUTS
    affordable = [layout for least, layout in layouts if work >= least][-1]
    layout = Layout.model_validate(affordable.model_dump() | settings.model_dump(exclude_none=True))
    window = found.window(layout.size) if settings.tiles else None
    scaled = [(each, found.scale(key, layout.size, window)) for key, each in found.classes.items()]
    areas = [each.small_area * scale**2 for each, scale in scaled]
    fine = any(each.thickness * scale < _FINE_THICKNESS for each, scale in scaled)
    thin = any(each.is_thin for each in found.classes.values())
    least_area = min(areas, default=0) / 8 if layout.polish and not thin else 0
    return layout.model_copy(update={"window": window, "least_area": least_area, "fine": fine})


def build(kind: type[Network], run: Run, settings: DenseSettings, layout: Layout) -> Network:
    """A network ready to train on the run's device."""
    weights = None
    if settings.pretrained and layout.network != "segnet":
        if layout.encoder not in REPOSITORIES:
            raise CannotTrain(
                f"{layout.encoder} has no weights that allow commercial use. "
                "Set pretrained to false, or choose another encoder."
            )
        weights = run.pretrained(REPOSITORIES[layout.encoder])
    network = kind(layout, len(run.pool.class_ids), weights)
    if weights and isinstance(network.encoder, Encoder):
        network.encoder.freeze(layout.frozen_stages)
    if run.device.is_cuda:
        # Every step has the same shapes, so the search for the fastest kernels pays.
        torch.backends.cudnn.benchmark = run.options.steps is None
    network.to(run.device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network.train()


def rates(
    network: BoxGuided | Segmenter, settings: DenseSettings, layout: Layout
) -> list[tuple[Iterable[nn.Parameter], float]]:
    """An encoder that starts at random learns as fast as the decoder."""
    pretrained = settings.pretrained and layout.network != "segnet"
    return [
        (list(network.encoder.parameters()), settings.encoder_rate if pretrained else settings.decoder_rate),
        (list(network.decoder.parameters()), settings.decoder_rate),
    ]


def seconds_to_train(run: Run) -> float:
    """What remains, less the time to finish a step and save."""
    return max(run.remaining() - 2, run.remaining() * 0.8)


def save(
    run: Run,
    kind: ModelKind,
    settings: DenseSettings,
    layout: Layout,
    network: nn.Module,
    out_dir: Path,
    **record: float | str,
) -> Path:
    info = ModelInfo(
        method=kind,
        class_ids=list(run.pool.class_ids),
        settings=settings.model_dump() | layout.model_dump(),
        training={**run.record(), **record},
    )
    return save_model(out_dir, info, network)
