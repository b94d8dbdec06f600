"""Checkpoints outlast an attempt, on another machine too, but not their job."""

from contextlib import closing
from dataclasses import replace

import pytest

from benchmarks.processes import wait_until
from fewmask_server.context import Context
from fewmask_server.database.migrate import migrate
from fewmask_server.jobs.leases import Claim
from fewmask_server.jobs.running import RunningJob
from fewmask_worker import scratch


@pytest.mark.parametrize("store", ["volume", "s3"])
def test_a_checkpoint_follows_its_job_to_another_machine(new_settings, store, tmp_path, request, monkeypatch):
    url = tmp_path.as_uri() if store == "volume" else request.getfixturevalue("s3_url")
    monkeypatch.setattr(scratch, "_MIRROR_SECONDS", 0.05)
    claim = Claim(7, 1, "train", 1, None, {}, 0.0, [])
    one, two = (Context.open(new_settings("sqlite", storage_url=url)) for _ in range(2))
    with closing(one), closing(two):
        with scratch.checkpoint_folder(RunningJob(one, claim)) as folder:
            (folder / "next.partial").write_bytes(b"half")
            (folder / "stage.partial").write_bytes(b"step 40")
            (folder / "stage.partial").replace(folder / "stage.safetensors")
            wait_until(lambda: list(one.storage.keys("checkpoints")), 60, "the checkpoint to be mirrored")
        with scratch.checkpoint_folder(RunningJob(two, replace(claim, attempt=2))) as folder:
            assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
                "stage.safetensors": b"step 40"
            }

        migrate(two.database)
        scratch.clear_finished(two)
        assert not folder.exists()
        assert list(two.storage.keys("checkpoints")) == []
