"""The prompt model on a real server against stock SAM: `python -m benchmarks.prompting DATA`."""

import argparse
import json
from functools import partial
from pathlib import Path

from benchmarks.harness import Server, machine, print_table, seconds, temporary_folder
from benchmarks.prompting.accuracy import measure_all
from benchmarks.prompting.latency import busy_rows, latency_rows
from benchmarks.prompting.ours import Served
from benchmarks.prompting.peer import Peer
from benchmarks.protocol import Case, cases

_BOXES, _ALL = ("box", "sloppy"), ("box", "sloppy", "click", "corrections")
_MEASURES = {"polyps": _ALL, "skin": _ALL, "cracks": _BOXES, "nuclei": _BOXES, "streets": _BOXES}
_WITH_FIVE_MASKS = ("polyps", "skin", "cracks")
_TIMED_IMAGES = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument("--sets", nargs="+", choices=list(_MEASURES), default=list(_MEASURES))
    parser.add_argument("--minutes", type=float, default=3, help="for 10%% masks; 5 masks get a third")
    parser.add_argument("--images", type=int, help="score only so many test images")
    parser.add_argument("--peer-scores", type=Path, help="a file that keeps the peer's accuracy between runs")
    parser.add_argument("--only", choices=["peer", "speed"], help="the peer's accuracy, or the timings")
    options = parser.parse_args()

    tests = {name: cases(options.data / name / "test")[: options.images] for name in options.sets}
    peer = Peer(tests[options.sets[0]][0].pixels())
    print(f"{machine()}. Peer's encoder, seconds: {peer.encoder_seconds}", flush=True)
    if options.only != "speed":
        theirs = {name: _peer_scores(peer, name, test, options.peer_scores) for name, test in tests.items()}
    for name, test in tests.items() if options.only != "peer" else ():
        train = cases(options.data / name / "train")
        runs = [(len(train) // 10, options.minutes)]
        if name in _WITH_FIVE_MASKS and not options.only:
            runs.append((5, options.minutes / 3))
        for index, (masked, minutes) in enumerate(runs):
            with temporary_folder() as folder:
                with Server(folder) as server:
                    served = Served(server, name)
                    served.fill(train, masked)
                    took = seconds(partial(served.project.train, "prompt", minutes))
                    print(f"{name}, {masked} masks, {took:.0f} s; live: {served.project.models().live}")
                    if not options.only:
                        ours = measure_all(served.ask, test, _MEASURES[name] if index == 0 else ["box"])
                        rows = [
                            [key, f"{value:.2f}", f"{theirs[name][key]:.2f}"] for key, value in ours.items()
                        ]
                        print_table(["Measure", "Fewmask", "Peer"], rows)
                if name == options.sets[0] and index == 0:
                    _time(folder, name, peer, test)


def _peer_scores(peer: Peer, name: str, test: list[Case], file: Path | None) -> dict[str, float]:
    kept: dict[str, dict[str, float]] = json.loads(file.read_bytes()) if file and file.exists() else {}
    key = f"{name}, {len(test)} images"
    if key not in kept:
        kept[key] = measure_all(peer.ask, test, _MEASURES[name])
        if file:
            file.write_text(json.dumps(kept, indent=2))
    return kept[key]


def _time(folder: Path, name: str, peer: Peer, test: list[Case]) -> None:
    """On servers started afresh, which have none of the test images in their caches."""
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
