"""Segmentation from a few masks and many boxes or points. Arrays in, arrays out."""

import os

# Fewmask sends no telemetry, and neither may the libraries that it loads.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
# By default PyTorch's threads spin for milliseconds while they wait for each other. Beside any other busy
# program, that makes training and inference several times slower.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

from fewmask_ml.geometry import Point
from fewmask_ml.inference import Picture, Prompt, load_predictor, load_stock_sam
from fewmask_ml.options import TrainOptions
from fewmask_ml.pool import LabelledObject, Pool, Sample
from fewmask_ml.training.dispatch import train

__all__ = [
    "LabelledObject",
    "Picture",
    "Point",
    "Pool",
    "Prompt",
    "Sample",
    "TrainOptions",
    "load_predictor",
    "load_stock_sam",
    "train",
]
