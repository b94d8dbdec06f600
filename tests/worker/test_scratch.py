"""Checkpoints outlast an attempt, on another machine too, but not their job."""

from contextlib import closing
from dataclasses import replace

from benchmarks.processes import wait_until
from fewmask_server.context import Context
from fewmask_server.database.migrate import migrate
from fewmask_server.jobs.leases import Claim
from fewmask_server.jobs.running import RunningJob
from fewmask_worker import scratch


def test_a_checkpoint_follows_its_job_to_another_machine_through_s3(new_settings, s3_url, monkeypatch):
    monkeypatch.setattr(scratch, "_MIRROR_SECONDS", 0.05)
    claim = Claim(7, 1, "train", 1, None, {}, 0.0, [])
    one, two = (Context.open(new_settings("sqlite", storage_url=s3_url)) for _ in range(2))
    with closing(one), closing(two):
        with scratch.checkpoint_folder(RunningJob(one, claim)) as folder:
            (folder / "next.partial").write_bytes(b"half")
            (folder / "stage.partial").write_bytes(b"step 40")
            (folder / "stage.partial").replace(folder / "stage.safetensors")
            wait_until(lambda: list(one.storage.keys("checkpoints")), 60, "the checkpoint to reach S3")
        with scratch.checkpoint_folder(RunningJob(two, replace(claim, attempt=2))) as folder:
            assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
                "stage.safetensors": b"step 40"
            }

        migrate(two.database)
        scratch.clear_finished(two)
        assert not folder.exists()
        assert list(two.storage.keys("checkpoints")) == []
