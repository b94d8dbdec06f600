"""A saved model: a folder with `model.json` and `model.safetensors`. Nothing in it is executable."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, JsonValue, ValidationError

from fewmask_ml.catalogue import ModelKind
from fewmask_ml.errors import InvalidModel

if TYPE_CHECKING:
    from torch import dtype, nn

FORMAT = 1
INFO_FILE = "model.json"
WEIGHTS_FILE = "model.safetensors"


class ModelInfo(BaseModel):
    format: int = FORMAT
    method: ModelKind
    class_ids: list[int] = Field(min_length=1)
    settings: dict[str, JsonValue]
    """All that is needed to build the network again, as fitted to the device and the time."""
    training: dict[str, JsonValue] = {}
    """A record for people: seed, steps, device and the like."""


def save_model(folder: Path, info: ModelInfo, network: "nn.Module", precision: "dtype | None" = None) -> Path:
    """Writes `model.json` last, so that a folder that has it is whole."""
    from safetensors.torch import save_file

    folder.mkdir(parents=True, exist_ok=True)
    tensors = {
        name: value.detach().to("cpu", precision).contiguous() for name, value in network.state_dict().items()
    }
    save_file(tensors, folder / WEIGHTS_FILE)
    (folder / INFO_FILE).write_text(info.model_dump_json(indent=2), encoding="utf-8")
    return folder


def read_info(folder: Path) -> ModelInfo:
    try:
        info = ModelInfo.model_validate_json((folder / INFO_FILE).read_bytes())
    except (OSError, ValidationError) as error:
        raise InvalidModel(f"The model has no readable {INFO_FILE}. Download it again.") from error
    if info.format > FORMAT:
        raise InvalidModel("The model was saved by a newer Fewmask. Upgrade this one to use it.")
    return info


def load_weights(folder: Path, network: "nn.Module") -> None:
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    try:
        network.load_state_dict(load_file(folder / WEIGHTS_FILE))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InvalidModel(f"The model's {WEIGHTS_FILE} does not fit it. Download it again.") from error
