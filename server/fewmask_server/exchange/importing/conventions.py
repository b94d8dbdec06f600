"""What people call their mask files and folders."""

import re
from typing import Literal

_MASK_WORDS = (
    r"masks?|labels?|seg|segs|segmentations?|gts?|ground[ _-]?truths?|annotations?|anns?|annot|trimaps?"
)
_IMAGE_WORDS = r"images?|imgs?|photos?|pictures?|sat|rgb"
_MASK_FOLDER = re.compile(rf"(?<![a-z])({_MASK_WORDS}|lab|segmentation(class|object)\w*)(?![a-z])")
_IMAGE_FOLDER = re.compile(rf"(?<![a-z])({_IMAGE_WORDS}|jpegimages)(?![a-z])")
_MASK_AFFIX = re.compile(rf"[ _.-]({_MASK_WORDS})([ _.-]?\d{{1,2}})?$|^({_MASK_WORDS})[ _.-]", re.IGNORECASE)
_IMAGE_AFFIX = re.compile(rf"[ _.-]({_IMAGE_WORDS})$|^({_IMAGE_WORDS})[ _.-]", re.IGNORECASE)
_BARE_MASK = re.compile(_MASK_WORDS, re.IGNORECASE)


def folder_kind(path: str) -> Literal["images", "masks"] | None:
    """What the innermost telling folder of the path is named for."""
    for folder in reversed(path.lower().split("/")):
        is_masks, is_images = _MASK_FOLDER.search(folder), _IMAGE_FOLDER.search(folder)
        if is_masks or is_images:
            return "masks" if is_masks else "images"
    return None


def plain_folders(folder: str) -> tuple[str, ...]:
    """The path without the words that tell images from labels: `train_img` and `train/masks` agree."""
    parts = (_IMAGE_FOLDER.sub("", _MASK_FOLDER.sub("", part)) for part in folder.casefold().split("/"))
    return tuple(plain for part in parts if (plain := part.strip(" _.-")))


def without_mask_affix(stem: str) -> str | None:
    """`x` for `x_mask`, `x-seg` or `mask_x`, nothing for a bare `mask`, and None for other names."""
    if _BARE_MASK.fullmatch(stem):
        return ""
    return _MASK_AFFIX.sub("", stem, count=1) if _MASK_AFFIX.search(stem) else None


def without_image_affix(stem: str) -> str:
    return _IMAGE_AFFIX.sub("", stem, count=1)
