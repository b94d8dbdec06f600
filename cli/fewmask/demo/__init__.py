"""`fewmask serve --demo`: a small project of generated images, partly labelled."""

import sys
import threading
import time
from io import BytesIO

from fewmask.client import AnnotatedObject, Client
from fewmask.demo.leaves import BLIGHT, RUST, Leaf, draw_leaf
from fewmask.errors import ClientError, Unreachable
from fewmask_ml import masks

PROJECT = "Demo: leaf disease"
IMAGES, MASKED, BOXED = 30, 8, 8

_DESCRIPTION = (
    f"Generated images. {MASKED} have masks and {BOXED} have only boxes. It learns from them by itself:"
    " soon the other images open with masks on offer."
)
_CLASSES = {
    BLIGHT: ("#e64980", "The dead brown patch, without the yellow halo round it."),
    RUST: ("#22b8cf", "The whole orange spot, with its pustules."),
}
_START_SECONDS = 120


def start_demo(url: str, token: str) -> None:
    """Fill the project in the background, once the server answers."""
    threading.Thread(target=_fill_when_up, args=(url, token), name="demo", daemon=True).start()


def fill_demo(client: Client) -> None:
    """Does nothing where the project exists, so that it never undoes what a person has changed."""
    if any(project.name == PROJECT for project in client.projects()):
        return
    project = client.create_project(PROJECT, description=_DESCRIPTION)
    class_ids = {name: project.add_class(name, *details).id for name, details in _CLASSES.items()}
    for number in range(1, IMAGES + 1):
        leaf, encoded = draw_leaf(number), BytesIO()
        leaf.picture.save(encoded, "JPEG", quality=92)
        (image,) = project.add_image(encoded.getvalue(), f"leaf-{number:02}.jpg")
        if number <= MASKED + BOXED:
            objects = _objects(leaf, class_ids, with_masks=number <= MASKED)
            client.save_annotation(image.id, objects, revision=0, complete=True)


def _objects(leaf: Leaf, class_ids: dict[str, int], *, with_masks: bool) -> list[AnnotatedObject]:
    objects = []
    for index, (kind, pixels) in enumerate(leaf.lesions):
        mask = masks.encode(pixels)
        label = {"mask": mask, "origin": "imported"} if with_masks else {"box": masks.bounding_box(mask)}
        objects.append(
            AnnotatedObject.model_validate({"id": str(index), "class_id": class_ids[kind], **label})
        )
    return objects


def _fill_when_up(url: str, token: str) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with Client(url, token) as client:
        while True:
            try:
                fill_demo(client)
                return
            except ClientError as error:
                if not isinstance(error, Unreachable) or time.monotonic() > deadline:
                    print(f"The demo project could not be made: {error}", file=sys.stderr)
                    return
            time.sleep(0.2)
