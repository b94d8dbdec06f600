"""Training, and what is done with a model. `benchmarks.prompting` has the finer figures for prompts."""

from collections.abc import Callable
from functools import partial
from itertools import count

from benchmarks.features import inputs
from benchmarks.features.bench import Bench
from benchmarks.features.interfaces import Caller

_PROJECT = "models"


def models(bench: Bench) -> None:
    client, command_line = bench.python.client, bench.command_line
    project = client.create_project(_PROJECT)
    project.import_files(*inputs.photographs(bench.fresh_path(), 12))
    image_id = next(project.images()).id
    _boxes(bench, "stock SAM", image_id)
    train = partial(command_line.run, "train", _PROJECT, "--minutes", 1)
    bench.once("Train `auto` on 12 masks, given 1 minute", command_line.name, train)
    for version in project.models().versions:
        project.promote(version.name)
    automatic = project.models().live.automatic
    assert automatic is not None
    # Until a tuned model has loaded, stock SAM stands in for it, but not when it is named.
    client.predict(image_id, boxes=[[1, 1, 50, 50]], model=project.models().live.box)
    client.predict(image_id)
    _boxes(bench, "the prompt model", image_id)
    for way in bench.interfaces:
        archive = bench.fresh_path()
        bench.once("Download a model", way.name, partial(way.download_model, _PROJECT, automatic, archive))
        bench.once("Upload a model", way.name, partial(way.upload_model, _PROJECT, archive))
        bench.often("List the models", way.name, partial(way.list_models, _PROJECT), 3)
        bench.often("Promote a model", way.name, partial(way.promote, _PROJECT, automatic), 3)
    convert = partial(project.download_model, automatic, bench.fresh_path(), onnx=True)
    bench.once("Convert a model to ONNX", bench.python.name, convert)
    label = f"{bench.sizes(30)[0]} images"
    for size in bench.sizes(30):
        data = inputs.photographs(bench.fresh_path(), size)
        for way in bench.interfaces:
            predict = partial(way.predict, _PROJECT, data.renewed().images, bench.fresh_path())
            bench.once(f"Predict {label}", way.name, predict)
        for caller in bench.callers:
            untouched = client.create_project(f"{size} {caller.name}", ["object"])
            untouched.import_files(data.images)
            untouched.promote(untouched.upload_model(archive).name)
            bench.once(f"Pre-label {label}", caller.name, partial(caller.prelabel, untouched.name))
        bulk = f"/api/projects/{untouched.id}/images/bulk"
        accept = {"action": "accept_suggestions", "filter": {}}
        bench.send(f"Accept the suggestions on {label}", "POST", bulk, accept)


def _boxes(bench: Bench, model: str, image_id: int) -> None:
    sides = count(60)
    for size in bench.sizes(2):
        for way in bench.callers:
            ask = _asker(way, image_id, size, sides.__next__)
            bench.often(f"{bench.sizes(2)[0]} boxes to {model}", way.name, ask, 3)


def _asker(way: Caller, image_id: int, boxes: int, next_side: Callable[[], int]) -> Callable[[], None]:
    """The boxes grow with each call, or the server's caches would answer."""
    corners = [(number % 10 * 50, number // 10 * 40) for number in range(boxes)]

    def ask() -> None:
        side = next_side()
        way.ask(image_id, [[x, y, x + side, y + side] for x, y in corners])

    return ask
