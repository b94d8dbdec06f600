from typing import Literal

from pydantic import BaseModel, Field

from fewmask_server.fields import Id
from fewmask_server.gallery.schemas import ImageDetail, ImageSummary

Mode = Literal["label", "quick", "confirm", "masks", "review", "second_look"]


class NextRequest(BaseModel):
    mode: Mode = Field(
        default="label",
        description="`quick`: unfinished images. `confirm`: finished ones with suggestions. "
        "`label`: the first, then the second. `masks`: as `label`, then finished ones whose boxes or points "
        "have no mask yet. `review` and `second_look` are for reviewers.",
    )
    skip: Id | None = Field(
        default=None,
        description="Pass this image, or all of its sequence, over until the caller's skips are cleared.",
    )
    resume: Id | None = Field(
        default=None,
        description="An image that the caller had before. It comes first, unless it is now another's.",
    )
    exclude: list[Id] = Field(
        default=[],
        max_length=200,
        description="Not these, whose saves may still be on their way. Their leases last.",
    )


class NextImage(BaseModel):
    image: ImageDetail | None = Field(description="Now leased to the caller. Null when nothing is left.")
    upcoming: list[ImageSummary] = Field(description="Likely to come next, and worth fetching ahead.")
    skipped: int = Field(description="When nothing is left: how many items the caller's skips hold back.")


class Lease(BaseModel):
    open_by: str | None = Field(
        description="The other person who holds the image; null if the caller now does."
    )
    seconds: float = Field(description="Ask again well within this time to keep it.")
