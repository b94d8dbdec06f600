"""Work on one image, and on a project's people."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from typing import TypeVar

import httpx

from benchmarks.features import inputs
from benchmarks.features.bench import Bench
from benchmarks.features.interfaces import Caller
from fewmask import AnnotatedObject

_PROJECT = "editing"
_PHOTOGRAPHS = 4
Item = TypeVar("Item")


def editing(bench: Bench) -> None:
    bench.python.client.create_project(_PROJECT, ["cell"])
    for pixels in ((1900, 1270), (6000, 4000)):
        for way in bench.callers:
            _photographs(bench, way, pixels)
    for size in bench.sizes(100):
        _objects(bench, f"{bench.sizes(100)[0]} objects", size)
    for size in bench.sizes(5):
        _people(bench, f"{bench.sizes(5)[0]} members", size)


def saver(bench: Bench, way: Caller, image_id: int, objects: list[AnnotatedObject]) -> Callable[[], None]:
    """Each save changes one object, as a person's does."""
    revision, sides = bench.python.client.annotation(image_id).revision, cycle((20, 30))

    def save() -> None:
        nonlocal revision
        objects[0].box = (1, 1, next(sides), 40)
        revision = way.save(image_id, objects, revision)

    return save


def _in_turn(action: Callable[[Item], object], items: Iterator[Item]) -> Callable[[], object]:
    return lambda: action(next(items))


def _photographs(bench: Bench, way: Caller, pixels: inputs.Size) -> None:
    # Another size for each interface, or the second would find the photographs stored.
    pixels = (pixels[0] + bench.callers.index(way), pixels[1])
    files = inputs.photographs(bench.fresh_path(), _PHOTOGRAPHS, pixels).images.iterdir()
    label, repeats = "a 2.4-megapixel photograph", _PHOTOGRAPHS - 1
    added: list[int] = []
    upload = _in_turn(lambda file: added.append(way.add_image(_PROJECT, file)), files)
    bench.often(f"Upload {label}", way.name, upload, repeats)
    bench.often(f"First view of {label}", way.name, _in_turn(way.view, iter(added)), repeats)
    if way is bench.rest:
        paths = (f"/api/images/{image_id}/thumbnail" for image_id in added)
        fetch = _in_turn(partial(bench.rest.call, "GET"), paths)
        bench.often(f"First thumbnail of {label}", way.name, fetch, repeats)


def _objects(bench: Bench, label: str, size: int) -> None:
    rest = bench.rest
    (file,) = inputs.photographs(bench.fresh_path(), 1, (1024, 1024)).images.iterdir()
    image_id = rest.add_image(_PROJECT, file)
    path, masks = f"/api/images/{image_id}", inputs.small_objects(size)
    objects = [AnnotatedObject(id=str(number), class_id=1, mask=mask) for number, mask in enumerate(masks)]
    for way in bench.callers:
        bench.often(f"Save {label}", way.name, saver(bench, way, image_id, objects))
        bench.often(f"Read {label}", way.name, partial(way.read, image_id))
    bench.get(f"Overlay of {label}", f"{path}/overlay")
    bench.get(f"History of {label}", f"{path}/history")
    revisions = count(rest.call("GET", path).json()["revision"])

    def restore(present: int) -> None:
        rest.call("POST", f"{path}/history/{present - 1}/restore", json={"revision": present})

    bench.often(f"Restore a revision of {label}", rest.name, _in_turn(restore, revisions))
    verdict = {"revision": next(revisions), "decision": "accept"}
    bench.often(f"Accept {label}", rest.name, partial(rest.call, "POST", f"{path}/review", json=verdict))


def _people(bench: Bench, label: str, size: int) -> None:
    rest, project = bench.rest, bench.python.client.create_project(f"{size} members")
    accounts = [{"username": f"{size}-{number}", "password": secrets.token_hex(12)} for number in range(size)]
    with httpx.Client(base_url=bench.server.url, headers={"X-Fewmask": "1"}, trust_env=False) as guest:

        def post(path: str, body: dict[str, str]) -> None:
            guest.cookies.clear()
            guest.post(path, json=body).raise_for_status()

        def join(account: dict[str, str]) -> None:
            link = rest.call("POST", "/api/invitations", json={"project_id": project.id}).json()
            post("/api/auth/join", {**account, "token": link["path"].split("#")[1]})

        bench.often(f"Invite and join, {label}", rest.name, _in_turn(join, iter(accounts)), size - 1)
        bench.often(f"Sign in, {label}", rest.name, partial(post, "/api/auth/sign-in", accounts[0]), 5)
    bench.get(f"List {label}", f"/api/projects/{project.id}/members")
