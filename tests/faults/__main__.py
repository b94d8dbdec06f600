"""The full fault run, in both modes. Needs PostgreSQL, Redis, SeaweedFS, and root for a small tmpfs."""

import argparse
import sys
from collections import Counter

from benchmarks.harness import machine, print_table, temporary_folder
from tests.faults.full_disk import fill_the_disk
from tests.faults.storm import MODES, installation, storm, train_through_a_kill

RESUME_SECONDS = 60


def run(mode, kills, seed):
    with temporary_folder() as folder, installation(mode, folder, seed) as site:
        # The slowest case: nobody is left to release the job, so its lease must run out.
        model, seconds = train_through_a_kill(site, "worker's machine")
        site.ledger.expect(seconds < RESUME_SECONDS, f"Training resumed only after {seconds:.0f} s.")
        storm(site, kills, model)
    with temporary_folder() as folder:
        full_disk = fill_the_disk(mode, folder, seed)
    counts = (
        site.ledger.counts + full_disk.counts + Counter({"seconds until training resumed": round(seconds)})
    )
    return counts, [f"{mode}: {fault}" for fault in site.ledger.faults + full_disk.faults]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=52, help="in each mode")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mode", choices=MODES, action="append")
    options = parser.parse_args()
    modes = options.mode or MODES
    counts, faults = zip(*(run(mode, options.kills, options.seed) for mode in modes), strict=True)
    print(f"{machine()}, seed {options.seed}\n")
    rows = [[what, *(each[what] for each in counts)] for what in sorted(set().union(*counts))]
    print_table(["", *modes], [*rows, ["faults", *map(len, faults)]])
    sys.exit("\n".join(fault for each in faults for fault in each) or None)


if __name__ == "__main__":
    main()
