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
from fewmask_ml.methods.pnl.settings import PRESETS
from fewmask_ml.saved import read_info

Row = list[object]

SHORT_STEPS = 300
SHORT_LAYOUT: dict[str, object] = {
    "encoder": "convnext_tiny",
    "size": 224,
    "frozen_stages": 2,
    "batch_size": 4,
}
# How hard the paper drives its four parts. The default drives them too gently for their absence to show.
FULL_STRENGTH: dict[str, object] = {
    name: PRESETS["paper"][name]
    for name in (
        "teacher_lambda",
        "student_lambda",
        "pnmxp_share",
        "pvrmxp_share",
        "mask_share",
        "guided",
        "cap_radius",
    )
}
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

    def timed(self, name: str, method: Method, share: float, weak: Weak, minutes: float) -> Row:
        """Trains on `share` of the masks, and `weak` labels for the rest."""
        labels = f"{share:.0%} masks" + ("" if weak == "none" else f" + {weak} labels")
        options = TrainOptions(minutes * self.scale, self.seed)
        return self._trial(f"{name}, {method}, {labels}", name, method, share, weak, options)

    def short(self, title: str, method: Method, **settings: object) -> Row:
        """A fixed number of steps, so that runs differ in nothing but their settings."""
        steps = max(round(SHORT_STEPS * self.scale / (2 if method == "pnl" else 1)), 1)
        options = TrainOptions(seed=self.seed, steps=steps, settings=SHORT_LAYOUT | settings)
        return self._trial(title, "polyps", method, 0.1, "point" if method == "pnl" else "none", options)

    def served(self, method: str, weak: str, minutes: float) -> Row:
        training, testing = self.split("polyps")
        counts, seconds = serve_and_score(training, testing, method, weak, minutes * self.scale)
        return [*_scores(f"polyps, {method}, through the commands and a server", counts), round(seconds), ""]

    def filled(self, name: str) -> Row:
        return [*_scores(f"{name}, the tight box filled", count_filled_boxes(self.split(name)[1])), "", ""]

    def _trial(
        self, title: str, name: str, method: Method, share: float, weak: Weak, options: TrainOptions
    ) -> Row:
        training, testing = self.split(name)
        pool, started = make_pool(training, round(share * len(training)), weak), time.monotonic()
        with temporary_folder() as folder:
            *_, saved = train(method, pool, folder, options)
            seconds, steps = time.monotonic() - started, read_info(saved).training["steps"]
            counts = count_answers(load_predictor(saved, compiled=False), testing)
        assert isinstance(steps, dict)
        return [*_scores(title, counts), round(seconds), " + ".join(map(str, steps.values()))]


def _scores(title: str, counts: Sequence[Counts]) -> list[str]:
    means: Metrics = averaged(counts)
    return [title, *(f"{100 * value:.1f}" for value in (*means, pooled(counts).iou))]


def _without(part: str) -> Callable[[Bench], Row]:
    return lambda bench: bench.short(
        f"The paper's strengths, no {part}", "pnl", **FULL_STRENGTH, **{part: False}
    )


ROWS: dict[str, Callable[[Bench], Row]] = {
    "skin": lambda bench: bench.timed("skin", "box-guided", 0.1, "tight box", 10),
    "skin-filled": lambda bench: bench.filled("skin"),
    "cracks": lambda bench: bench.timed("cracks", "box-guided", 0.2, "tight box", 5),
    "cracks-all-masks": lambda bench: bench.timed("cracks", "automatic", 1, "none", 5),
    "cracks-filled": lambda bench: bench.filled("cracks"),
    "pnl": lambda bench: bench.timed("polyps", "pnl", 0.1, "point", 15),
    "pnl-masks-alone": lambda bench: bench.timed("polyps", "automatic", 0.1, "none", 15),
    "short-masks-alone": lambda bench: bench.short("Masks alone", "automatic"),
    "short-default": lambda bench: bench.short("The default PNL", "pnl"),
    "short-paper": lambda bench: bench.short("The paper's strengths", "pnl", **FULL_STRENGTH),
    **{f"short-no-{part}": _without(part) for part in ("pns", "psm", "pnmxp", "pvrmxp")},
    "served-box-guided": lambda bench: bench.served("box-guided", "box", 5),
    "served-pnl": lambda bench: bench.served("pnl", "point", 10),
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
        print_table(HEADER, [ROWS[row](bench)])


if __name__ == "__main__":
    main()
