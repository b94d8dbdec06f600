"""A saved model becomes a stateless predictor. Importing this package imports no torch."""

from pathlib import Path

from fewmask_ml.catalogue import method_module
from fewmask_ml.inference.contract import Picture, Prediction, Predictor, Prompt
from fewmask_ml.saved import read_info
from fewmask_ml.weights import SAM_REPOSITORY, DownloadProgress, fetch_weights

__all__ = [
    "Picture",
    "Prediction",
    "Predictor",
    "Prompt",
    "load_predictor",
    "load_stock_sam",
    "worth_compiling",
]


def worth_compiling(answers: int) -> bool:
    """Compiling a model takes as long as about a hundred answers gain from it."""
    return answers >= 100


def load_predictor(folder: Path, compiled: bool = True) -> Predictor:
    """`compiled` spends seconds at loading to answer faster. See `worth_compiling`."""
    info = read_info(folder)
    predictor: Predictor = method_module(info.method, "predictor").load(folder, info, compiled)
    return predictor


def load_stock_sam(weights_dir: Path | None = None, progress: DownloadProgress | None = None) -> Predictor:
    weights = fetch_weights(SAM_REPOSITORY, weights_dir, progress)

    from fewmask_ml.inference.stock import StockSam

    return StockSam(weights)
