"""Heavy work on a model, done in a short-lived process: it can neither stall nor bloat the server."""

import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from fewmask_ml.errors import FewmaskError, InvalidModel
from fewmask_ml.inference import Picture, Prompt, load_predictor
from fewmask_server.errors import Throttled
from fewmask_server.settings import Settings


def try_model(settings: Settings, folder: Path) -> None:
    """Raises `InvalidModel` unless it loads and answers."""
    _in_own_process(settings, _load_and_ask, folder)


def export_onnx(settings: Settings, folder: Path, destination: Path) -> None:
    _in_own_process(settings, _export, folder, destination)


def _in_own_process(settings: Settings, work: Callable[..., None], *paths: Path) -> None:
    try:
        with (
            FileLock(settings.data / "models.lock", blocking=False),
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _set_up_child) as pool,
        ):
            pool.submit(work, *paths).result()
    except Timeout as error:
        raise Throttled("Another model is being converted or checked. Try again in a minute.", 30) from error
    except BrokenExecutor as error:
        raise InvalidModel("The model needs more memory than this server has free.") from error


def _set_up_child() -> None:
    # A model's settings name its network, and must not make the server fetch anything.
    os.environ["HF_HUB_OFFLINE"] = "1"
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's child would wait for more work for ever, after the server was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _load_and_ask(folder: Path) -> None:
    try:
        predictor = load_predictor(folder, compiled=False)
        prompts = [Prompt((16, 16, 48, 48))] if "box" in predictor.slots else []
        predictor.predict(Picture.of_array(np.zeros((64, 64, 3), np.uint8)), prompts)
    except FewmaskError:
        raise
    except Exception as error:
        raise InvalidModel(
            "The model's settings do not describe a network that runs. Download it again."
        ) from error


def _export(folder: Path, destination: Path) -> None:
    from fewmask_ml.onnx_export import export_onnx

    export_onnx(folder, destination)
