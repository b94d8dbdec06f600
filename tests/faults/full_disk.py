"""The database's disk fills up under traffic, and is then cleared."""

import errno
import subprocess
from contextlib import contextmanager

from benchmarks.services import MissingProgram
from tests.faults.audit import audit
from tests.faults.storm import installation


@contextmanager
def small_disk(mount_point):
    mount_point.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=96m,mode=711", "tmpfs", mount_point]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        raise MissingProgram("Mounting a small tmpfs needs Linux and root.")
    try:
        yield mount_point
    finally:
        subprocess.run(["umount", "--lazy", mount_point], check=True)


def fill(ballast):
    with ballast.open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(65536))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


def fill_the_disk(mode, folder, seed):
    """Returns the ledger, after the audit."""
    with small_disk(folder / "disk") as disk, installation(mode, folder, seed, disk / "data") as site:
        with site.traffic.running():
            site.traffic.wait_for_more("jobs", 1)
            fill(disk / "ballast")
            site.traffic.wait_for_more("refused with 507", 10)
            (disk / "ballast").unlink()
            # PostgreSQL shuts down if it is its log that cannot grow.
            if site.scaled and not site.scaled.postgres.is_running():
                site.scaled.postgres.start()
            for what in ("saves", "uploads", "jobs"):
                site.traffic.wait_for_more(what, 2)
        audit(site.traffic)
        return site.ledger
