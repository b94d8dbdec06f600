"""What is timed. Each section gets a server of its own."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import get_args

from benchmarks.features import inputs
from benchmarks.features.bench import Bench
from benchmarks.features.interfaces import Rest
from fewmask import AnnotatedObject, Client
from fewmask_server.exchange.schemas import ExportFormat

_KINDS: dict[str, tuple[Callable[[Path, int], inputs.DataSet], int]] = {
    "{} images of 640 x 480": (inputs.photographs, 100),
    "{} images of 24 megapixels": (inputs.large_photographs, 2),
    "10 images of {} objects": (inputs.many_objects, 100),
    "20 images of {} classes": (inputs.many_classes, 20),
}
_USUAL_FORMATS: tuple[ExportFormat, ...] = ("masks", "coco")


def exchange(bench: Bench) -> None:
    """Only the first import of a data set, through REST, finds none of its files stored already."""
    bench.often("--help", bench.command_line.name, partial(bench.command_line.run, "--help"), 5)
    warm_up = inputs.photographs(bench.fresh_path(), 1)
    bench.rest.import_files("warm-up", *warm_up)
    for kind, (make, usual) in _KINDS.items():
        label = kind.format(bench.sizes(usual)[0])
        for size in bench.sizes(usual):
            data = make(bench.fresh_path(), size)
            for way in bench.interfaces:
                project = f"{kind.format(size)} {way.name}"
                bench.once(f"Import {label}", way.name, partial(way.import_files, project, *data))
                for format in get_args(ExportFormat):
                    if format in _USUAL_FORMATS or way is bench.rest:
                        export = partial(way.export, project, bench.fresh_path(), format)
                        bench.once(f"Export {label}, {format}", way.name, export)


def editing(bench: Bench) -> None:
    client, rest = bench.python.client, bench.rest
    project = client.create_project("editing", ["cell"])
    for pixels in ((1900, 1270), (6000, 4000)):
        files = iter(sorted(inputs.photographs(bench.fresh_path(), 8, pixels).images.iterdir()))
        added: list[int] = []

        def upload(files: Iterator[Path] = files, added: list[int] = added) -> None:
            added.append(project.add_image(next(files))[0].id)

        bench.often("Upload a 2.4-megapixel photograph", bench.python.name, upload, 7)
        for part in ("view", "thumbnail"):
            paths = (f"/api/images/{image_id}/{part}" for image_id in added)
            bench.often(f"First {part} of it", rest.name, partial(_get_next, rest, paths), 7)
    (image,) = project.add_image(
        next(inputs.photographs(bench.fresh_path(), 1, (1024, 1024)).images.iterdir())
    )
    path, label = f"/api/images/{image.id}", f"{bench.sizes(100)[0]} objects"
    for size in bench.sizes(100):
        objects = [
            AnnotatedObject(id=str(n), class_id=1, mask=mask)
            for n, mask in enumerate(inputs.small_objects(size))
        ]
        bench.often(f"Save {label}", bench.python.name, _saver(client, image.id, objects))
        bench.often(f"Read {label}", bench.python.name, partial(client.annotation, image.id))
        for feature, part in (("Read", "annotation"), ("Overlay of", "overlay"), ("History of", "history")):
            bench.often(f"{feature} {label}", rest.name, partial(rest.call, "GET", f"{path}/{part}"))


def scale(bench: Bench) -> None:
    rest, client, label = bench.rest, bench.python.client, f"{bench.sizes(10_000, least=50)[0]:,} images"
    for size in bench.sizes(10_000, least=50):
        name, archive = str(size), inputs.tiny_images(bench.fresh_path().with_suffix(".zip"), size)
        project = client.create_project(name)
        bench.once(f"Import {label}", bench.python.name, partial(project.import_files, archive))
        path = rest.path_of(name)
        last = rest.call("GET", f"{path}/images?order=newest&state=complete&limit=1").json()["items"][0]["id"]
        reads = {
            "Open the project": path,
            "List 50": f"{path}/images",
            "List 50 by name": f"{path}/images?order=name",
            "List 50 of a class": f"{path}/images?class_id=1",
            "Search for the last name": f"{path}/images?search={size - 1:06}",
            "Count the unlabelled": f"{path}/images/count?state=unlabelled",
            "Fetch one": f"/api/images/{last}",
            "Class usage": f"{path}/class-usage",
            "Dashboard": f"{path}/dashboard",
            "Model report": f"{path}/model-report",
        }
        for feature, address in reads.items():
            bench.often(f"{feature}, {label}", rest.name, partial(rest.call, "GET", address))
        bench.often(f"Next image, {label}", rest.name, _skipper(rest, path))
        bench.often(
            f"Save a mask, {label}", bench.python.name, _saver(client, last, client.annotation(last).objects)
        )
        bench.once(f"Walk all, {label}", bench.python.name, partial(deque, project.images(), 0))
        for format in _USUAL_FORMATS:
            bench.once(
                f"Export {label}, {format}", rest.name, partial(rest.export, name, bench.fresh_path(), format)
            )
        everything = {"action": "delete", "filter": {}}
        bench.once(
            f"Delete {label}", rest.name, partial(rest.call, "POST", f"{path}/images/bulk", json=everything)
        )


def models(bench: Bench) -> None:
    client, label = bench.python.client, f"{bench.sizes(10)[0]} images"
    project = client.create_project("models")
    project.import_files(*inputs.photographs(bench.fresh_path(), 12))
    train = partial(bench.command_line.run, "train", project.name, "--minutes", 1)
    bench.once("Train `auto` for 1 minute", bench.command_line.name, train)
    for version in project.models().versions:
        project.promote(version.name)
    image = next(project.images())
    client.predict(image.id)
    for size in bench.sizes(10):
        for way in bench.interfaces:
            # Other pixels each time, or the server's caches would answer.
            data = inputs.photographs(bench.fresh_path(), size, (640 + 6 * len(way.name), 480))
            bench.once(
                f"Predict {label}",
                way.name,
                partial(way.predict, project.name, data.images, bench.fresh_path()),
            )
        ask = _box_asker(client, image.id, size)
        bench.often(f"Masks for {bench.sizes(10)[0]} boxes", bench.python.name, ask, 3)
        project.import_files(data.images)
        bench.once(f"Pre-label {label}", bench.python.name, project.prelabel)
    for way in bench.interfaces:
        archive = bench.fresh_path()
        bench.once(
            "Download a model", way.name, partial(way.download_model, project.name, version.name, archive)
        )
        bench.once("Upload a model", way.name, partial(way.upload_model, project.name, archive))


def _get_next(rest: Rest, paths: Iterator[str]) -> None:
    rest.call("GET", next(paths))


def _box_asker(client: Client, image_id: int, boxes: int) -> Callable[[], None]:
    """The boxes grow with each call, and with their number, or the server's caches would answer."""
    corners, sides = [(n % 10 * 50, n // 10 * 40) for n in range(boxes)], count(50 + boxes / 5)

    def ask() -> None:
        side = next(sides)
        client.predict(image_id, boxes=[[x, y, x + side, y + side] for x, y in corners])

    return ask


def _saver(client: Client, image_id: int, objects: list[AnnotatedObject]) -> Callable[[], None]:
    """Each save changes one object, as a person's does."""
    revision, sides = client.annotation(image_id).revision, cycle((20, 30))

    def save() -> None:
        nonlocal revision
        objects[0].box = (1, 1, next(sides), 40)
        revision = client.save_annotation(image_id, objects, revision=revision, complete=True).revision

    return save


def _skipper(rest: Rest, project_path: str) -> Callable[[], None]:
    skip = None

    def go_on() -> None:
        nonlocal skip
        skip = rest.call("POST", f"{project_path}/queue/next", json={"skip": skip}).json()["image"]["id"]

    return go_on
