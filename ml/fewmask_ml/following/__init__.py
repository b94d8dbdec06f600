"""Follows objects from frame to frame. Importing this package imports no torch."""

from pathlib import Path

from fewmask_ml.following.contract import Keyframe, Loss, Propagator, Redraw, Trail
from fewmask_ml.weights import SAM_REPOSITORY, fetch_weights

__all__ = ["Keyframe", "Loss", "Propagator", "Redraw", "Trail", "load_propagator"]


def load_propagator(weights_dir: Path | None = None) -> Propagator:
    weights = fetch_weights(SAM_REPOSITORY, weights_dir)

    from fewmask_ml.following.propagator import SamPropagator

    return SamPropagator(weights)
