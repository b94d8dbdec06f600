"""A project of very many images, half of them labelled."""

from collections.abc import Callable
from functools import partial

from benchmarks.features import inputs
from benchmarks.features.bench import Bench
from benchmarks.features.editing import saver
from benchmarks.features.interfaces import Rest


def scale(bench: Bench) -> None:
    sizes = bench.sizes(10_000, least=60)
    label = f"{sizes[0]:,} images"
    for size in sizes:
        project, archive = str(size), inputs.tiny_images(bench.fresh_path().with_suffix(".zip"), size)
        bench.once(f"Import {label}", bench.python.name, partial(bench.python.import_files, project, archive))
        path = bench.rest.path_of(project)
        _daily_work(bench, label, path, last_name=f"{size - 1:06}")
        for way in bench.callers:
            bench.once(f"Walk through {label}", way.name, partial(way.walk, project))
        for format in ("masks", "coco"):
            export = partial(bench.python.export, project, bench.fresh_path(), format)
            bench.once(f"Export {label} as `{format}`", bench.python.name, export)
        _sweeping_changes(bench, label, path)


def _daily_work(bench: Bench, label: str, path: str, last_name: str) -> None:
    rest = bench.rest
    last = rest.call("GET", f"{path}/images?order=newest&state=complete&limit=1").json()["items"][0]["id"]
    reads = {
        "List 50 of": f"{path}/images",
        "List 50 by name, of": f"{path}/images?order=name",
        "List 50 by class, of": f"{path}/images?class_id=1",
        "Fetch one of": f"/api/images/{last}",
    }
    for feature, address in reads.items():
        bench.get(f"{feature} {label}", address)
    for feature, mode in (("Next to label", "label"), ("Next to review", "review")):
        bench.often(f"{feature}, of {label}", rest.name, _skipper(rest, path, mode))
    objects = bench.python.client.annotation(last).objects
    for way in bench.callers:
        bench.often(f"Save a mask on one of {label}", way.name, saver(bench, way, last, objects))
    surveys = {
        "Open a project of": path,
        "Search the names of": f"{path}/images?search={last_name}",
        "Count the unlabelled of": f"{path}/images/count?state=unlabelled",
        "Class usage of": f"{path}/class-usage",
        "Dashboard of": f"{path}/dashboard",
        "Model report of": f"{path}/model-report",
    }
    for feature, address in surveys.items():
        bench.get(f"{feature} {label}", address)


def _sweeping_changes(bench: Bench, label: str, path: str) -> None:
    rest = bench.rest
    other = rest.call("POST", f"{path}/classes", json={"name": "other"}).json()["id"]
    bench.send(f"Merge a class of {label}", "POST", f"{path}/classes/1/merge", {"into": other})
    bench.send(f"Undo the merge, {label}", "POST", f"{path}/trash/restore", {"class_ids": [1]})
    me = rest.call("GET", "/api/auth/me").json()["id"]
    for feature, action in (("Assign", "assign"), ("Accept", "accept"), ("Send back", "send_back")):
        request = {"action": action, "filter": {}, "assignee_id": me, "comment": "A comment."}
        bench.send(f"{feature} {label}", "POST", f"{path}/images/bulk", request)
    bench.send(f"Delete a class of {label}", "DELETE", f"{path}/classes/1")
    bench.send(f"Delete {label}", "POST", f"{path}/images/bulk", {"action": "delete", "filter": {}})
    bench.get(f"Open a trash of {label}", f"{path}/trash")
    bench.send(f"Restore {label} and their class", "POST", f"{path}/trash/restore", {"everything": True})


def _skipper(rest: Rest, project_path: str, mode: str) -> Callable[[], None]:
    skip = None

    def go_on() -> None:
        nonlocal skip
        reply = rest.call("POST", f"{project_path}/queue/next", json={"mode": mode, "skip": skip})
        skip = reply.json()["image"]["id"]

    return go_on
