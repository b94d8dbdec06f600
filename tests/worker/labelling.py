"""Projects of generated images with known labels."""

import secrets

from fewmask_ml import masks
from fewmask_server.models.service import add_version
from fewmask_server.models.tables import SlotChange, VersionRow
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


def add_live_version(session, project, slots, **fields):
    """The rows of a prompt version that has no files."""
    sizes = dict.fromkeys(("masks", "masked_images", "weak_labels", "size_bytes"), 1)
    version = VersionRow(
        project_id=project.id,
        method="prompt",
        token=secrets.token_hex(16),
        info={"class_ids": [1], "settings": {}, "training": {}},
        class_ids=[1],
        scores=[],
        unchecked=True,
        **sizes | fields,
    )
    add_version(session, version)
    session.add_all(SlotChange(project_id=project.id, slot=slot, version_id=version.id) for slot in slots)


def overlap(first, second):
    return masks.iou(masks.decode_patch(first), masks.decode_patch(second))
