"""What the command line and the Python client know of sequences too, and so is cheap to import."""

from typing import Literal

SequenceKind = Literal["video", "stack", "volume", "folder"]

DEFAULT_FRAME_STEP = 30
