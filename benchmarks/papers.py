"""Both papers' methods, held to the papers' tables.

python -m benchmarks.papers DATA [ROW ...] [--scale 0.1] [--validate]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.dense_protocol import Weak, count_answers, count_filled_boxes, make_pool
from benchmarks.harness import machine, print_table, temporary_folder
from benchmarks.papers_served import serve_and_score
from benchmarks.protocol import Case, cases
from fewmask_ml import TrainOptions, load_predictor, train
from fewmask_ml.catalogue import Method
from fewmask_ml.evaluation.metrics import Counts, Metrics, averaged, pooled
from fewmask_ml.saved import read_info

PNL_PARTS = ("pns", "psm", "pnmxp", "pvrmxp")
VALIDATION_SHARE = 0.15
HEADER = ("Run", "IoU", "mIoU", "Dice", "Precision", "Recall", "Accuracy", "Micro IoU", "Seconds", "Steps")


@dataclass(frozen=True)
class Bench:
    data: Path
    scale: float
    validate: bool
    seed: int

    def split(self, name: str) -> tuple[list[Case], list[Case]]:
        """The images to train on, and those to score."""
        training = cases(self.data / name / "train")
        if not self.validate:
            return training, cases(self.data / name / "test")
        kept = round(len(training) * (1 - VALIDATION_SHARE))
        return training[:kept], training[kept:]

    def trial(
        self, name: str, method: Method, share: float, weak: Weak, minutes: float, **settings: object
    ) -> list[object]:
        """Trains on `share` of the masks, and `weak` labels for the rest."""
        training, testing = self.split(name)
        pool = make_pool(training, round(share * len(training)), weak)
        options, started = TrainOptions(minutes * self.scale, self.seed, settings=settings), time.monotonic()
        with temporary_folder() as folder:
            *_, saved = train(method, pool, folder, options)
            seconds, steps = time.monotonic() - started, read_info(saved).training["steps"]
            counts = count_answers(load_predictor(saved, compiled=False), testing)
        assert isinstance(steps, dict)
        labels = f"{share:.0%} masks" + ("" if weak == "none" else f" + {weak} labels")
        without = "".join(f", no {part}" for part in settings)
        title = f"{name}, {method}, {labels}{without}"
        return [*_scores(title, counts), round(seconds), " + ".join(map(str, steps.values()))]

    def served(self, method: str, weak: str, minutes: float) -> list[object]:
        training, testing = self.split("polyps")
        counts, seconds = serve_and_score(training, testing, method, weak, minutes * self.scale)
        return [*_scores(f"polyps, {method}, through the commands and a server", counts), round(seconds), ""]

    def filled(self, name: str) -> list[object]:
        return [*_scores(f"{name}, the tight box filled", count_filled_boxes(self.split(name)[1])), "", ""]


def _scores(title: str, counts: Sequence[Counts]) -> list[str]:
    means: Metrics = averaged(counts)
    return [title, *(f"{100 * value:.1f}" for value in (*means, pooled(counts).iou))]


def _pnl_without(part: str) -> Callable[[Bench], list[list[object]]]:
    return lambda bench: [bench.trial("polyps", "pnl", 0.1, "point", 3, **{part: False})]


ROWS: dict[str, Callable[[Bench], list[list[object]]]] = {
    "served-box-guided": lambda bench: [bench.served("box-guided", "box", 5), bench.filled("polyps")],
    "served-pnl": lambda bench: [bench.served("pnl", "point", 10)],
    "skin": lambda bench: [bench.trial("skin", "box-guided", 0.1, "tight box", 10), bench.filled("skin")],
    "cracks": lambda bench: [
        bench.trial("cracks", "box-guided", 0.2, "tight box", 10),
        bench.filled("cracks"),
    ],
    "cracks-all-masks": lambda bench: [bench.trial("cracks", "automatic", 1, "none", 10)],
    "pnl": lambda bench: [bench.trial("polyps", "pnl", 0.1, "point", 15)],
    "pnl-masks-alone": lambda bench: [bench.trial("polyps", "automatic", 0.1, "none", 15)],
    "pnl-short": lambda bench: [bench.trial("polyps", "pnl", 0.1, "point", 3)],
    **{f"pnl-no-{part}": _pnl_without(part) for part in PNL_PARTS},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds polyps, skin and cracks.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"Default: all of {', '.join(ROWS)}.")
    parser.add_argument("--scale", type=float, default=1, help="Multiplies every training time.")
    parser.add_argument("--validate", action="store_true", help="Score the end of train/, never test/.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - ROWS.keys():
        parser.error(f"No such row: {', '.join(sorted(unknown))}. Choose from: {', '.join(ROWS)}.")
    bench = Bench(arguments.data, arguments.scale, arguments.validate, arguments.seed)
    print(f"{machine()}. Means over images, but for Micro IoU.\n")
    for row in arguments.rows or ROWS:
        print_table(HEADER, ROWS[row](bench))


if __name__ == "__main__":
    main()
