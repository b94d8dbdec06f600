"""What a project finds with no prompt, a few minutes after its first masks were saved and with no job."""

import argparse
import time
from pathlib import Path
from statistics import fmean

from benchmarks.harness import Server, print_table, temporary_folder
from benchmarks.prompting.ours import Served
from benchmarks.protocol import cases
from fewmask_ml import Prompt, masks

_MASKED_IMAGES_AND_MINUTES = {"polyps": (25, 2), "nuclei": (10, 3)}


def row(data: Path, name: str) -> list[object]:
    masked, minutes = _MASKED_IMAGES_AND_MINUTES[name]
    with temporary_folder() as folder, Server(folder, {"FEWMASK_LEARNING": "true"}) as server:
        served, ious, matched = Served(server, name), [], []
        served.fill(cases(data / name / "train")[:masked], masked)
        time.sleep(minutes * 60)
        served.project.switch_learning(False)
        for case in cases(data / name / "test"):
            found = served.post(case.image.read_bytes(), Prompt())
            ious.append(masks.iou(masks.union(map(masks.decode_patch, found)), case.truth[1]))
            matched.append(case.matched(found))
    return [name, masked, minutes, f"{100 * fmean(ious):.1f}", f"{100 * fmean(matched):.1f}"]


def main() -> None:
    parser, names = argparse.ArgumentParser(description=__doc__), list(_MASKED_IMAGES_AND_MINUTES)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--sets", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    for name in arguments.sets:
        print_table(["Set", "Masked images", "Minutes", "IoU", "Matched"], [row(arguments.data, name)])


if __name__ == "__main__":
    main()
