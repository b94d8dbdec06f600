"""Pretrained weights, from Hugging Face on first use or from a folder that the user names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fewmask_ml.errors import WeightsMissing

SAM_REPOSITORY = "facebook/sam2.1-hiera-tiny"
_FILE = "model.safetensors"

DownloadProgress = Callable[[int, int], None]
"""Takes the bytes so far, and the total."""


def find_weights(repository: str, weights_dir: Path | None = None) -> Path | None:
    """The weights file if it is on this machine already. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    if folder := _named_folder(weights_dir):
        path = folder / repository / _FILE
        return path if path.is_file() else None
    cached = try_to_load_from_cache(repository, _FILE)
    return Path(cached) if isinstance(cached, str) else None


def fetch_weights(
    repository: str, weights_dir: Path | None = None, progress: DownloadProgress | None = None
) -> Path:
    """The weights file of a repository such as `timm/resnet18.a1_in1k`, downloaded if no folder is named."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    if found := find_weights(repository, weights_dir):
        return found
    cure = (
        f"Download https://huggingface.co/{repository}/resolve/main/{_FILE} to "
        f"FOLDER/{repository}/{_FILE}, and set FEWMASK_WEIGHTS_DIR to FOLDER."
    )
    if _named_folder(weights_dir):
        raise WeightsMissing(f"The weights folder has no {repository}/{_FILE}. {cure}")

    class ReportingBar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **{**kwargs, "disable": False})

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if progress:
                progress(int(self.n), int(self.total or 0))

    try:
        return Path(hf_hub_download(repository, _FILE, tqdm_class=ReportingBar if progress else None))
    except Exception as error:
        # The hub, its HTTP library and the disk each raise their own kinds, and the cure is the same.
        raise WeightsMissing(f"The weights of {repository} could not be downloaded. {cure}") from error


def _named_folder(weights_dir: Path | None) -> Path | None:
    named = weights_dir or os.environ.get("FEWMASK_WEIGHTS_DIR")
    return Path(named) if named else None
