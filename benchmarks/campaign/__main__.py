"""Counts a simulated person's actions to label a set from nothing, with Fewmask and with stock SAM."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.campaign.assistants import Fewmask, StockSam
from benchmarks.campaign.person import COSTS, SATISFYING_IOU, Action, Work, label
from benchmarks.harness import Server, seconds, temporary_folder
from benchmarks.protocol import Case, cases
from fewmask_ml import Prompt

_STORED_IMAGES, _IMAGES, _CROWDED_IMAGES = 200, 60, 20
_TIMED_BOXES = 30


def ours(name: str, stored: Sequence[Case], count: int, minutes: float, aftermath: bool) -> list[Work]:
    with temporary_folder() as folder, Server(folder, {"FEWMASK_LEARNING": "true"}) as server:
        fewmask, done, megabytes = Fewmask(server, name, stored), list[Work](), 0.0
        started, finished_at, offered_at = time.monotonic(), list[float](), list[float]()
        for number, case in enumerate(stored[:count]):
            time.sleep(max(started + number * minutes * 60 / count - time.monotonic(), 0))
            opened = time.monotonic() - started
            fewmask.prepare([case])
            work = label(case, fewmask, SATISFYING_IOU[name])
            if work.offers:
                offered_at.append(opened + fewmask.offer_seconds[-1])
            fewmask.prepare(stored[number + 1 : number + 2])
            fewmask.finish(case, work)
            finished_at.append(time.monotonic() - started)
            done.append(work)
            megabytes = max(megabytes, server.memory_megabytes())
            models = ", ".join(sorted({each.model or "hand" for each in work.labels}))
            print(
                f"{number + 1} at {opened:.0f} s: {len(work.labels)} objects, {work.offers} offers "
                f"in {fewmask.offer_seconds[-1] * 1000:.0f} ms, "
                f"{dict(+work.actions)} ({models})",
                file=sys.stderr,
            )
        stored_bytes = sum(each.stat().st_size for each in server.data.rglob("*.safetensors"))
        waits = [each * 1000 for each in fewmask.offer_seconds]
        if offered_at and len(done) > 2:
            print(f"{name}: the first offer, {offered_at[0] - finished_at[2]:+.0f} s from the third finish")
        print(f"{name}: offers in {median(waits):.0f} ms, p95 {np.percentile(waits, 95):.0f} ms")
        print(f"{name}: at most {megabytes:,.0f} MB of memory, and {stored_bytes >> 20} MB of stored models")
        if aftermath:
            wind_down(fewmask, stored[count + 1 :])
    return done


def wind_down(fewmask: Fewmask, unopened: Sequence[Case]) -> None:
    """How long learning goes on after the last label, and what it does to a box meanwhile."""
    started = time.monotonic()

    def box_milliseconds(cases: Sequence[Case]) -> str:
        prompts = [(case, Prompt(case.objects[0][1].window)) for case in cases]
        times = [seconds(partial(fewmask.answer, *each)) * 1000 for each in prompts]
        return f"median {median(times):.0f} ms, p95 {np.percentile(times, 95):.0f} ms"

    time.sleep(1)
    busy = box_milliseconds(unopened[:_TIMED_BOXES])
    print(f"A box {'while it learns' if fewmask.is_learning() else 'as it comes to rest'}: {busy}")
    while fewmask.is_learning():
        time.sleep(1)
    print(f"It rests {time.monotonic() - started:.0f} s after the last label")
    # The last version has yet to be loaded.
    time.sleep(5)
    print(f"A box at rest: {box_milliseconds(unopened[_TIMED_BOXES : 2 * _TIMED_BOXES])}")


def report(name: str, who: str, done: Sequence[Work]) -> None:
    totals = sum((work.actions for work in done), Counter[Action]())
    tenths = [
        sum(work.actions.total() for work in done[len(done) * n // 10 : len(done) * (n + 1) // 10])
        for n in range(10)
    ]
    parts = ", ".join(f"{action} {totals[action]}" for action in COSTS)
    print(f"{name}, {who}: {totals.total()} actions ({parts}); by tenths {tenths}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--sets", nargs="+", choices=list(SATISFYING_IOU), default=list(SATISFYING_IOU))
    parser.add_argument(
        "--with", dest="helpers", nargs="+", choices=["fewmask", "sam"], default=["fewmask", "sam"]
    )
    parser.add_argument("--skip", type=int, default=0, help="start at a later image, to choose settings on")
    parser.add_argument("--share", type=float, default=1, help="stop early, at the same pace")
    parser.add_argument("--aftermath", action="store_true", help="also time boxes, and the learner's end")
    arguments = parser.parse_args()
    for name in arguments.sets:
        stored = cases(arguments.data / name / "train")[arguments.skip :][:_STORED_IMAGES]
        count = round((_CROWDED_IMAGES if name == "nuclei" else _IMAGES) * arguments.share)
        if "fewmask" in arguments.helpers:
            report(name, "Fewmask", ours(name, stored, count, 10 * arguments.share, arguments.aftermath))
        if "sam" in arguments.helpers:
            peer = StockSam()
            report(name, "stock SAM", [label(case, peer, SATISFYING_IOU[name]) for case in stored[:count]])


if __name__ == "__main__":
    main()
