"""Cheap to import, because the Python client uses it too."""

from typing import Annotated, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

MAX_CHANNELS = 64

Value = Annotated[float, Field(ge=-1e300, le=1e300)]


class ChannelWindow(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    low: Value = Field(description="The value that becomes black, in the image's own units.")
    high: Value = Field(description="The value that becomes white, or the channel's full colour.")
    shown: bool = True

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not self.high - self.low > 1e-300:
            raise ValueError("A window's `high` must be above its `low`")
        return self


class DisplayWindow(BaseModel):
    """How a deep image's values become a picture. It is for images with just this many channels."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    channels: tuple[ChannelWindow, ...] = Field(min_length=1, max_length=MAX_CHANNELS)

    @model_validator(mode="after")
    def _shows_something(self) -> Self:
        if not any(channel.shown for channel in self.channels):
            raise ValueError("A window must show at least one channel")
        return self

    @classmethod
    def of(cls, *ranges: tuple[float, float]) -> Self:
        """From each channel's low and high."""
        return cls(channels=tuple(ChannelWindow(low=low, high=high) for low, high in ranges))


class WindowSetting(BaseModel):
    window: DisplayWindow | None = Field(description="Null where none is chosen.")


class ImageWindows(NamedTuple):
    """The windows that bear on one image."""

    sequence: DisplayWindow | None = None
    project: DisplayWindow | None = None
    automatic: DisplayWindow | None = None
    """What its sequence's frames share while nobody has chosen."""

    @property
    def chosen(self) -> DisplayWindow | None:
        project, automatic = self.project, self.automatic
        fits = project and (automatic is None or len(automatic.channels) == len(project.channels))
        return self.sequence or (project if fits else None)

    @property
    def shown(self) -> DisplayWindow | None:
        """None leaves the image its own."""
        return self.chosen or self.automatic


class LearntWindows(BaseModel):
    """The chosen windows through which a model version saw its images."""

    model_config = ConfigDict(frozen=True)

    project: DisplayWindow | None = None
    sequences: dict[int, DisplayWindow] = {}
    """By id, of those that it learnt from and that had their own."""
