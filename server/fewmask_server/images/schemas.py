from pydantic import BaseModel, Field


class UploadedImage(BaseModel):
    id: int
    name: str
    width: int
    height: int
    sequence_id: int | None
    is_new: bool = Field(description="False where the project already had this file under this name.")


class Upload(BaseModel):
    images: list[UploadedImage] = Field(description="One, or one a frame of a video or a stack.")


class Scale(BaseModel):
    """How much of the world one pixel covers."""

    width: float
    height: float
    unit: str
