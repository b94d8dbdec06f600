"""The automatic model that `auto` makes from few masks, against the same network on all of them."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Literal

from benchmarks.harness import seconds, temporary_server
from benchmarks.prompting.ours import Served
from benchmarks.protocol import Case
from fewmask_ml import Prompt, masks

Labels = Literal["box", "point", "mask"]
HEADER = ("Set", "Beyond 10% masks", "IoU", "Seconds", "Steps", "Peak MB, server and training")


def automatic_row(
    name: str, train: Sequence[Case], test: Sequence[Case], labels: Labels, minutes: float
) -> list[object]:
    """`labels` is what nine images in ten have. With masks on all there is nothing to complete."""
    with temporary_server() as server:
        served, peaks = Served(server, name), [0.0, 0.0]

        def watch(*_: object) -> None:
            peaks[:] = map(max, peaks, server.serving_and_working_megabytes())

        if labels == "mask":
            served.fill(train, len(train))
        else:
            served.fill(train, len(train) // 10, labels)
        method: Literal["automatic", "auto"] = "automatic" if labels == "mask" else "auto"
        took = seconds(partial(served.project.train, method, minutes, on_progress=watch))
        version = next(each for each in served.project.models().versions if each.method == "automatic")
        score = fmean(masks.iou(served.ask(case, Prompt(), version.name), case.truth[1]) for case in test)
        watch()
    memory = f"{peaks[0]:.0f} and {peaks[1]:.0f}"
    return [name, labels, f"{100 * score:.2f}", round(took), version.training["steps"], memory]
