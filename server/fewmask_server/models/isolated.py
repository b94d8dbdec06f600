"""Heavy work on a model, done in a short-lived process: it can neither stall nor bloat the server."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from fewmask_ml.errors import FewmaskError, InvalidModel
from fewmask_ml.inference import Picture, Prompt, load_predictor
from fewmask_server import processes
from fewmask_server.errors import Throttled
from fewmask_server.settings import Settings


def try_model(settings: Settings, folder: Path) -> None:
    """Raises `InvalidModel` unless it loads and answers."""
    _in_own_process(settings, "try", folder)


def export_onnx(settings: Settings, folder: Path, destination: Path) -> None:
    _in_own_process(settings, "export", folder, destination)


def _in_own_process(settings: Settings, task: str, *paths: Path) -> None:
    orders = {"task": task, "paths": [str(path) for path in paths]}
    # A model's settings name its network, and must not make the server fetch anything.
    offline = {"HF_HUB_OFFLINE": "1"}
    try:
        with (
            FileLock(settings.data / "models.lock", blocking=False),
            processes.start(__name__, settings, orders, offline, replies=True) as child,
        ):
            assert child.stdout is not None
            refusal = child.stdout.read().decode()
            child.wait()
    except Timeout as error:
        raise Throttled("Another model is being converted or checked. Try again in a minute.", 30) from error
    if child.returncode < 0:
        raise InvalidModel("The model needs more memory than this server has free.")
    if child.returncode:
        raise RuntimeError(f"The process for the task {task!r} ended with exit code {child.returncode}.")
    if refusal:
        raise InvalidModel(refusal)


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


def main() -> None:
    _, orders = processes.receive_orders()
    processes.exit_with_parent()
    tasks: dict[str, Callable[..., None]] = {"try": _load_and_ask, "export": _export}
    with processes.reply_pipe() as pipe:
        try:
            tasks[orders["task"]](*map(Path, orders["paths"]))
        except FewmaskError as error:
            pipe.write(str(error))
    # Taking torch apart in good order costs a second.
    os._exit(0)


if __name__ == "__main__":
    main()
