"""The project's own models on a real server, against stock SAM: `python -m benchmarks.prompting DATA`."""

import argparse
import json
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import get_args

from benchmarks.harness import Server, machine, print_table, seconds, temporary_folder
from benchmarks.prompting.accuracy import measure_all
from benchmarks.prompting.automatic import HEADER, Labels, automatic_row
from benchmarks.prompting.latency import busy_rows, latency_rows
from benchmarks.prompting.ours import Served
from benchmarks.prompting.peer import Peer
from benchmarks.protocol import Case, cases

_BOXES, _ALL = ("box", "sloppy"), ("box", "sloppy", "click", "corrections")
_MEASURES = {"polyps": _ALL, "skin": _ALL, "cracks": _BOXES, "nuclei": _BOXES, "streets": _BOXES}
_WITH_FIVE_MASKS = ("polyps", "skin", "cracks")
_WITH_AUTOMATIC = ("polyps", "cracks")
_PARTS = ("tenth", "five", "speed", "automatic")
_TIMED_IMAGES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--sets", nargs="+", choices=list(_MEASURES), default=list(_MEASURES))
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=_PARTS,
        default=_PARTS,
        help="prompts after a tenth of the masks, or five; timings, on the first set; the automatic model",
    )
    parser.add_argument("--labels", nargs="+", choices=get_args(Labels), default=get_args(Labels))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every training time")
    parser.add_argument("--images", type=int, help="score only so many test images")
    parser.add_argument("--peer-scores", type=Path, help="a file that keeps the peer's accuracy between runs")
    options = parser.parse_args()

    print(machine(), flush=True)
    with temporary_folder() as scratch:
        peer_scores = options.peer_scores or scratch / "peer.json"
        for name in options.sets:
            train = cases(options.data / name / "train")
            test = cases(options.data / name / "test")[: options.images]
            parts = set(options.parts) - (set() if name == options.sets[0] else {"speed"})
            _prompted(name, train, test, parts, options.scale, peer_scores)
            if "automatic" in parts and name in _WITH_AUTOMATIC:
                for labels in options.labels:
                    print_table(HEADER, [automatic_row(name, train, test, labels, 15 * options.scale)])


def _prompted(
    name: str, train: list[Case], test: list[Case], parts: Collection[str], scale: float, file: Path
) -> None:
    def run(folder: Path, masked: int, minutes: float, measures: tuple[str, ...]) -> None:
        with Server(folder) as server:
            served = Served(server, name)
            served.fill(train, masked)
            took = seconds(partial(served.project.train, "prompt", minutes * scale))
            models = served.project.models()
            steps = models.versions[0].training["steps"]
            print(f"{name}, {masked} masks, {took:.0f} s, {steps}; live: {models.live}", flush=True)
            ours = measure_all(served.ask, test, measures)
        if ours:
            theirs = _peer_scores(name, test, file)
            rows = [[key, f"{value:.2f}", f"{theirs[key]:.2f}"] for key, value in ours.items()]
            print_table(["Measure", "Fewmask", "Peer"], rows)

    if "tenth" in parts or "speed" in parts:
        with temporary_folder() as folder:
            run(folder, len(train) // 10, 3, _MEASURES[name] if "tenth" in parts else ())
            if "speed" in parts:
                _time(folder, name, test)
    if "five" in parts and name in _WITH_FIVE_MASKS:
        with temporary_folder() as folder:
            run(folder, 5, 1, ("box",))


def _peer_scores(name: str, test: list[Case], file: Path) -> dict[str, float]:
    kept: dict[str, dict[str, float]] = json.loads(file.read_bytes()) if file.exists() else {}
    key = f"{name}, {len(test)} images"
    if key not in kept:
        kept[key] = measure_all(Peer(test[0].pixels()).ask, test, _MEASURES[name])
        file.write_text(json.dumps(kept, indent=2))
    return kept[key]


def _time(folder: Path, name: str, test: list[Case]) -> None:
    """On servers started afresh, which have none of the test images in their caches."""
    peer = Peer(test[0].pixels())
    print(f"The peer's encoder, seconds: {peer.encoder_seconds}", flush=True)
    for precision in ("", "float32"):
        with Server(folder, {"FEWMASK_PRECISION": precision}) as server:
            served = Served(server, name)
            latency_rows(served, peer, test[:1])
            rows = latency_rows(served, peer, test[1 : 1 + _TIMED_IMAGES])
            if not precision:
                rows += busy_rows(server, served, test[1 + _TIMED_IMAGES :])
            print_table([f"Precision: {precision or 'automatic'}", "Fewmask", "Peer", "Ratio"], rows)


if __name__ == "__main__":
    main()
