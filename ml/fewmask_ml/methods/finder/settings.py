from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fewmask_ml.errors import InvalidModel
from fewmask_ml.geometry import Window
from fewmask_ml.inference.windows import tiles
from fewmask_ml.options import MethodSettings
from fewmask_ml.saved import ModelInfo


class Settings(MethodSettings):
    batch_size: int = Field(default=4, ge=1, le=128, description="Tiles a step.")
    learning_rate: float = Field(default=3e-3, gt=0, le=0.1, description="The head's peak learning rate.")


PRESETS: dict[str, dict[str, object]] = {}


class FinderLayout(BaseModel):
    """Measured from the project's masks, and saved with the head."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    span: int = Field(ge=32)
    """The side of a tile in image pixels. A smaller image is one tile."""
    least_area: float = Field(default=0, ge=0)
    """Smaller finds, in a tile's pixels, are specks."""
    touching: list[int] = []
    """The classes whose objects touch. Elsewhere, two cores in one region are likelier to be one object."""

    def span_in(self, width: int, height: int) -> int:
        """Up to two fifths more, where that covers the image with fewer tiles."""
        spans = (round(self.span * (1 + tenths / 10)) for tenths in range(5))
        return min(spans, key=lambda span: len(tiles(Window(0, 0, width, height), span)))

    @classmethod
    def of(cls, info: ModelInfo) -> "FinderLayout":
        try:
            return cls.model_validate(info.settings)
        except ValidationError as error:
            raise InvalidModel("The model's settings describe no finder. Download it again.") from error
