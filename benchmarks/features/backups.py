"""What touches every stored file: backing up, restoring, and erasing."""

from functools import partial

from benchmarks.features import inputs
from benchmarks.features.bench import Bench
from benchmarks.processes import wait_until


def backups(bench: Bench) -> None:
    command_line, sizes = bench.command_line, bench.sizes(300)
    label = f"{sizes[0]:,} images"
    for size in sizes:
        project, backup = bench.python.client.create_project(str(size)), bench.fresh_path()
        project.import_files(inputs.tiny_images(bench.fresh_path().with_suffix(".zip"), size))
        for feature, command, data in (
            ("Back up", "backup", bench.server.data),
            ("Restore a backup of", "restore", bench.fresh_path()),
        ):
            run = partial(command_line.run, command, backup, "--data", data)
            bench.once(f"{feature} {label}", command_line.name, run)
        project.delete()
        bench.once(f"Erase a project of {label}", bench.rest.name, partial(_erase, bench, project.id))


def _erase(bench: Bench, project_id: int) -> None:
    """Until its last file is gone, which may be after the reply."""
    bench.rest.call("DELETE", f"/api/trash/projects/{project_id}")
    images = bench.server.data / "files" / "images"
    wait_until(lambda: not any(images.glob("*/*")), 600, "the files to be erased")
