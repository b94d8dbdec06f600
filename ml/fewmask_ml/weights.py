"""Pretrained weights, from Hugging Face on first use or from a folder that the user names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fewmask_ml.errors import WeightsMissing

SAM_REPOSITORY = "facebook/sam2.1-hiera-tiny"
DINO_REPOSITORY = "facebook/dinov2-small"
REVISIONS = {
    SAM_REPOSITORY: "de431c4043854a71d8101e17995dfe596bf101a5",
    "facebook/sam2.1-hiera-small": "ee5bba1d82bb8749febdf90f45e84b687142ba03",
    "facebook/sam2.1-hiera-base-plus": "b7320756a13354e7530a63935656d35b2f91a290",
    "facebook/sam2.1-hiera-large": "665f8e2ad61cf5f53d65644ff27c8ee525124610",
    DINO_REPOSITORY: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "timm/convnext_atto.d2_in1k": "435c0a8d02d5b872e90c8cde36887465982cb399",
    "timm/convnext_tiny.fb_in22k": "342f2588bb2ea79d793d0712c9be16ec6ae0149a",
    "timm/convnext_base.fb_in22k_ft_in1k": "67758fcbcf9f007ec7630bf8636b74a8f24e52a0",
    "timm/resnet18.a1_in1k": "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "timm/resnet50.a1_in1k": "767268603ca0cb0bfe326fa87277f19c419566ef",
}
"""A repository's owner can change its weights, so each is read at one commit."""
_FILE = "model.safetensors"

DownloadProgress = Callable[[int, int], None]
"""Takes the bytes so far, and the total."""


def find_weights(repository: str, weights_dir: Path | None = None) -> Path | None:
    """The weights file if it is on this machine already. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    if folder := _named_folder(weights_dir):
        path = folder / repository / _FILE
        return path if path.is_file() else None
    cached = try_to_load_from_cache(repository, _FILE, revision=REVISIONS[repository])
    return Path(cached) if isinstance(cached, str) else None


def fetch_weights(
    repository: str, weights_dir: Path | None = None, progress: DownloadProgress | None = None
) -> Path:
    """The weights file of a repository such as `timm/resnet18.a1_in1k`, downloaded if no folder is named."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    if found := find_weights(repository, weights_dir):
        return found
    revision = REVISIONS[repository]
    cure = (
        f"Download https://huggingface.co/{repository}/resolve/{revision}/{_FILE} to "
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
        bar = ReportingBar if progress else None
        return Path(hf_hub_download(repository, _FILE, revision=revision, tqdm_class=bar))
    except Exception as error:
        # The hub, its HTTP library and the disk each raise their own kinds, and the cure is the same.
        raise WeightsMissing(f"The weights of {repository} could not be downloaded. {cure}") from error


def _named_folder(weights_dir: Path | None) -> Path | None:
    named = weights_dir or os.environ.get("FEWMASK_WEIGHTS_DIR")
    return Path(named) if named else None
