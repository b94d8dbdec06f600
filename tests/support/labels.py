"""Objects that fit the images of `Project.add_images`."""

from fewmask_server.annotations.suggestions import Suggestions, store_suggestions
from tests.support.pictures import rectangle

MASK = rectangle(10, 10, 30, 20)
BOX = {"id": "a", "class_id": 1, "box": [10, 10, 30, 20]}
MASKED = {"id": "b", "class_id": 2, "mask": MASK}


def suggest(project, image_id, *, revision=0, for_weak=None, **fields):
    """Stores what a pre-label job would. Returns whether the image took it."""
    entry = Suggestions(image_id, revision, "auto-1", for_weak or {}, **fields)
    with project.api.context.database.write() as session:
        return store_suggestions(session, project.id, [entry]) == 1
