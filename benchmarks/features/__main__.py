"""Times each feature through each interface, at a usual size and at ten times that.

    python -m benchmarks.features [SECTION]... [--data DATA/polyps/train] [--label-studio VENV]

A cell holds the time at the size that the row names, then at ten times that. Growth is the largest ratio of
the two in the row. Peak MB is the resident memory of the server, its workers and any command or browser,
added up; only `models` loads a model. `comparison` runs only with --data.
"""

import argparse
import compileall
import sys
from pathlib import Path

from benchmarks.features.backups import backups
from benchmarks.features.bench import Bench
from benchmarks.features.browser import browser
from benchmarks.features.comparison import compare
from benchmarks.features.editing import editing
from benchmarks.features.exchange import exchange
from benchmarks.features.models import models
from benchmarks.features.scale import scale
from benchmarks.harness import Server, machine, temporary_folder

SECTIONS = {section.__name__: section for section in (exchange, editing, scale, backups, models, browser)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    known = ["comparison", *SECTIONS]
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"{', '.join(known)}; unless given, all"
    )
    parser.add_argument("--data", type=Path, help="a folder with images/ and masks/")
    parser.add_argument("--label-studio", type=Path, metavar="VENV", help="where label-studio is installed")
    parser.add_argument("--shrink", type=float, default=1, help="scales the sizes down, for a trial")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(known):
        parser.error(f"there is no section {unknown.pop()}")
    if not options.data and (options.label_studio or "comparison" in options.sections):
        parser.error("the comparison needs --data")
    # As pip does for an installed package, so that no start is timed with compiling in it.
    for source in ("ml", "server", "worker", "cli"):
        compileall.compile_dir(Path(__file__).parents[2] / source, quiet=1)
    print(f"{machine()}\n")
    # One folder for all, since deleting 100,000 images takes some disks minutes, and no table need wait.
    with temporary_folder() as folder:
        for name in options.sections or known:
            if name in SECTIONS:
                _run(name, folder / name, options.shrink)
            elif options.data:
                peer = options.label_studio and options.label_studio.resolve()
                compare(options.data, peer, options.shrink)
        print(f"Finished. Deleting {folder}", file=sys.stderr)


def _run(section: str, folder: Path, shrink: float) -> None:
    # Stock SAM's gigabyte would hide how the memory of other work grows.
    with Server(folder, {} if section == "models" else {"FEWMASK_WARM_UP": "0"}) as server:
        bench = Bench(server, shrink)
        SECTIONS[section](bench)
        bench.print(section.capitalize())


if __name__ == "__main__":
    main()
