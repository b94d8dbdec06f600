"""Times each feature through each interface, at a usual size and at ten times that.

    python -m benchmarks.features [SECTION]... [--data DATA/polyps/train] [--label-studio VENV]

`comparison` runs only with --data. Peak MB is the resident memory of the server and its workers, added up.
"""

import argparse
import compileall
from pathlib import Path

from benchmarks.features import sections
from benchmarks.features.bench import Bench
from benchmarks.features.comparison import compare
from benchmarks.harness import machine, temporary_server

SECTIONS = {
    "exchange": sections.exchange,
    "editing": sections.editing,
    "scale": sections.scale,
    "models": sections.models,
}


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
    for name in options.sections or known:
        if name in SECTIONS:
            with temporary_server() as server:
                bench = Bench(server, options.shrink)
                SECTIONS[name](bench)
                bench.print()
        elif options.data:
            compare(options.data, options.label_studio and options.label_studio.resolve(), options.shrink)


if __name__ == "__main__":
    main()
