"""Following objects on a real server, against stock SAM's video predictor."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.following.endurance import measure_memory
from benchmarks.following.ours import Served
from benchmarks.following.series import Followed, Series, read_series, summary
from benchmarks.harness import Server, duration, machine, print_table, seconds, temporary_folder

_PARTS = ("clips", "hearts", "learnt", "memory")
_LABELLED_VOLUMES = 3
_HEADER = ["", "IoU", "Peer's", "Share of its error", "A frame", "Peer's", "Times as fast"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data sets")
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=_PARTS,
        default=_PARTS,
        help="`learnt` is `hearts` after learning from 3 volumes; `memory` has generated frames and no peer",
    )
    parser.add_argument(
        "--with", dest="sides", nargs="+", choices=["fewmask", "sam"], default=["fewmask", "sam"]
    )
    parser.add_argument(
        "--split", choices=["test", "train"], default="test", help="`train`, to choose settings"
    )
    parser.add_argument("--count", type=int, help="only so many clips or volumes")
    parser.add_argument("--reach", type=int, help="only so many frames of a clip, after the first")
    parser.add_argument("--frames", type=int, default=3000, help="for `memory`")
    options = parser.parse_args()

    print(machine(), flush=True)
    rows, peers = [], dict[str, list[Followed]]()
    for part in (each for each in options.parts if each != "memory"):
        name = "hearts" if part == "learnt" else part
        # The volumes that are learnt from are never scored.
        spared = _LABELLED_VOLUMES if (name, options.split) == ("hearts", "train") else 0
        scored = read_series(options.data / name / options.split, options.reach)[spared:][: options.count]
        labelled = read_series(options.data / name / "train")[:_LABELLED_VOLUMES] if part == "learnt" else []
        ours = _ours(scored, labelled) if "fewmask" in options.sides else []
        if "sam" in options.sides and name not in peers:
            peers[name] = _peer(scored)
        rows.append([part, *_compared(ours, peers.get(name, []))])
        print_table(_HEADER, rows)
    if "memory" in options.parts and "fewmask" in options.sides:
        with temporary_folder() as folder, Server(folder) as server:
            measure_memory(server, options.frames)


def _ours(scored: Sequence[Series], labelled: Sequence[Series]) -> list[Followed]:
    with temporary_folder() as folder, Server(folder, {"FEWMASK_LEARNING": "true"}) as server:
        served = Served(server, "following", max(len(each.truth) for each in scored))
        if labelled:
            took = seconds(lambda: served.learn_from(labelled))
            print(f"Learnt for {took:.0f} s; live: {served.project.models().live}", flush=True)
            # Or it would learn from the masks that the scored volumes start from.
            served.project.switch_learning(False)
        return served.follow(scored)


def _peer(scored: Sequence[Series]) -> list[Followed]:
    """It is given the very pixels that the server shows."""
    from benchmarks.following.peer import Peer

    with temporary_folder() as folder, Server(folder, {"FEWMASK_WARM_UP": "false"}) as server:
        served = Served(server, "views", 1)
        views = [served.views(served.store(series)) for series in scored]
    peer = Peer()
    return [run for each in zip(scored, views, strict=True) for run in peer.follow(*each)]


def _compared(ours: Sequence[Followed], theirs: Sequence[Followed]) -> list[str]:
    sides = [summary(each) if each else None for each in (ours, theirs)]
    ious = [f"{side[0]:.1f}" if side else "" for side in sides]
    times = [duration(side[1]) if side else "" for side in sides]
    if not (sides[0] and sides[1]):
        return [*ious, "", *times, ""]
    errors = (100 - sides[0][0]) / (100 - sides[1][0])
    return [*ious, f"{errors:.2f}", *times, f"{sides[1][1] / sides[0][1]:.1f}"]


if __name__ == "__main__":
    main()
