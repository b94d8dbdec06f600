"""Projects of generated images with known labels."""

from fewmask_ml import masks
from tests.support.api import ok
from tests.support.pictures import blob


def true_mask(seed):
    return masks.encode(blob(seed)[1])


def label(project, count, first_seed=0, *, weak=False, **fields):
    """Adds complete images with one object of class 1 each, and returns their ids."""
    image_ids = project.add_images(count, first_seed)
    for seed, image_id in enumerate(image_ids, first_seed):
        marks = {"box": list(masks.bounding_box(true_mask(seed)))} if weak else {"mask": true_mask(seed)}
        ok(project.api.admin.save(image_id, [{"id": "a", "class_id": 1, **marks, **fields}], complete=True))
    return image_ids


def overlap(first, second):
    return masks.iou(masks.decode_patch(first), masks.decode_patch(second))
