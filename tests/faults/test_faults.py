"""The short form: each part is killed once. `python -m tests.faults` kills over a hundred times."""

import pytest

from benchmarks.harness import temporary_folder
from benchmarks.processes import wait_until
from benchmarks.services import MissingProgram
from tests.faults.audit import audit
from tests.faults.full_disk import fill_the_disk
from tests.faults.storm import MODES, TRAINING_CHILD, installation, storm, train_through_a_kill


@pytest.fixture
def folder():
    with temporary_folder() as made:
        yield made


@pytest.fixture
def site(request, folder):
    try:
        with installation(getattr(request, "param", "embedded"), folder, seed=1) as started:
            yield started
    except MissingProgram as missing:
        pytest.skip(str(missing))


@pytest.mark.parametrize("site", MODES, indirect=True)
def test_nothing_is_lost_when_each_part_is_killed(site):
    site.wait_for_job(site.traffic.start_import(4))
    storm(site, len(site.kills))
    assert site.ledger.faults == []
    assert all(site.ledger.counts[f"kills of the {part}"] == 1 for part in site.kills)


def test_killed_training_is_taken_up_again_and_makes_one_version(site):
    train_through_a_kill(site, "training child")
    assert len(site.call("GET", f"{site.traffic.project}/models")["versions"]) == 1


def test_a_job_that_always_crashes_fails_after_three_attempts_with_its_cause(site):
    site.wait_for_job(site.traffic.start_import(4))
    job = site.start_training()
    for attempt in (1, 2, 3):
        site.wait_for_job(job, lambda job, attempt=attempt: job["attempt"] == attempt)
        wait_until(lambda: site.descendants(TRAINING_CHILD), 60, "the training process")
        site.descendants(TRAINING_CHILD)[0].kill()
    site.wait_for_job(job)
    assert (job["state"], job["attempt"]) == ("failed", 3)
    assert "killed" in job["error"]


@pytest.mark.parametrize("mode", MODES)
def test_a_full_disk_refuses_work_and_loses_none(mode, folder):
    try:
        ledger = fill_the_disk(mode, folder, seed=1)
    except MissingProgram as missing:
        pytest.skip(str(missing))
    assert ledger.faults == []
    assert ledger.counts["refused with 507"] >= 10


def test_the_audit_notices_a_lost_save_and_a_half_written_image(site):
    with site.traffic.running():
        site.traffic.wait_for_more("saves")
    image_id, (revision, objects) = next(iter(site.ledger.saves.items()))
    site.ledger.saves[image_id] = (revision + 1, objects)
    bitmap = next(path for path in site.server.data.rglob("original") if path.read_bytes().startswith(b"BM"))
    bitmap.write_bytes(bitmap.read_bytes()[:100])
    audit(site.traffic)
    assert len(site.ledger.faults) == 2
    assert "was acknowledged as" in site.ledger.faults[0]
    assert "wrong original" in site.ledger.faults[1]
