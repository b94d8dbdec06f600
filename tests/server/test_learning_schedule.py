"""When a learner runs and gives way, and what finished images say of the offers. No model is involved."""

from datetime import timedelta

import numpy as np
import pytest
from sqlalchemy import delete, select

from fewmask_ml import masks
from fewmask_ml.masks import Patch
from fewmask_server.jobs import leases
from fewmask_server.jobs.tables import JobRow
from fewmask_server.jobs.workers import check_in
from fewmask_server.learning import scheduling
from fewmask_server.learning.records import Find, record_finds, score_finished
from fewmask_server.learning.scheduling import learn_where_due
from fewmask_server.learning.service import offer_threshold
from fewmask_server.learning.tables import LearningRow
from fewmask_server.models.service import drop_superseded
from fewmask_server.settings import Settings
from tests.support.api import ok, refused
from tests.worker.labelling import add_live_version, label, true_mask


@pytest.fixture(autouse=True)
def idle(api):
    with api.context.database.write() as session:
        session.execute(delete(JobRow))
        session.execute(delete(LearningRow))


def learners(api):
    """Each one's project and state, after the scheduler has had its say."""
    learn_where_due(api.context.database)
    with api.context.database.read() as session:
        rows = session.scalars(select(JobRow).filter_by(kind="learn").order_by(JobRow.id))
        return [(row.project_id, "stopping" if row.cancel_requested else row.state) for row in rows]


def take_next(api):
    with api.context.database.write() as session:
        check_in(session, "one/training-1", "host", "training", "CPU")
        return leases.claim(session, leases.waiting(session)[0][0], "one/training-1")


def end(api, claim, state):
    with api.context.database.write() as session:
        leases.finish(session, claim, leases.Outcome(state, error="No weights."))


def test_a_confirmed_mask_starts_one_learner_and_a_box_none(api, project):
    label(project, 1, weak=True)
    assert learners(api) == []
    label(project, 2, 1)
    assert learners(api) == learners(api) == [(project.id, "queued")]


def test_a_learner_gives_its_worker_to_a_persons_job_and_comes_back(api, project):
    other = api.project()
    label(project, 1)
    label(other, 1)
    ok(api.admin.put(f"{other.path}/learning", json={"enabled": False}))
    learners(api)
    learner = take_next(api)
    assert learners(api) == [(project.id, "running")]
    ok(api.admin.post(f"{other.path}/train", json={}))
    assert learners(api) == [(project.id, "stopping")]
    end(api, learner, "cancelled")
    assert learners(api) == [(project.id, "queued")]
    assert take_next(api).kind == "train"


def test_projects_take_turns(api, project):
    other = api.project()
    for each in (project, other):
        label(each, 1)
        learners(api)
    end(api, take_next(api), "succeeded")
    assert learners(api) == [(other.id, "queued"), (project.id, "queued")]


def test_a_failed_learner_waits_for_new_labels_and_for_a_while(api, project, monkeypatch):
    label(project, 1)
    learners(api)
    end(api, take_next(api), "failed")
    assert learners(api) == [(project.id, "failed")]
    label(project, 1, 1)
    assert learners(api) == [(project.id, "failed")]
    monkeypatch.setattr(scheduling, "_PAUSE_AFTER_FAILING", timedelta(0))
    assert learners(api) == [(project.id, "queued")]


def test_switching_off_stops_it_and_saves_do_not_start_it_again(api, project):
    label(project, 1)
    learners(api)
    assert ok(api.admin.put(f"{project.path}/learning", json={"enabled": False}))["state"] == "off"
    label(project, 1, 1)
    assert learners(api) == [(project.id, "stopping")]


def test_a_slot_that_a_person_chose_for_is_theirs(api, project):
    with api.context.database.write() as session:
        add_live_version(session, project, ["box", "click"], learnt=True)
    ok(api.admin.post(f"{project.path}/models/roll-back", json={"slots": ["box"]}))
    assert ok(api.admin.get(f"{project.path}/learning"))["chosen_slots"] == ["box"]
    ok(api.admin.post(f"{project.path}/models/learnt-1/promote"))
    assert ok(api.admin.get(f"{project.path}/learning"))["chosen_slots"] == ["box", "click"]


def test_only_the_live_learnt_versions_those_before_them_and_promoted_ones_stay(api, project):
    for number in range(1, 6):
        with api.context.database.write() as session:
            add_live_version(session, project, ["box"], learnt=True)
            drop_superseded(session, api.context.storage, project.id)
        if number == 1:
            ok(api.admin.post(f"{project.path}/models/learnt-1/promote"))
    with api.context.database.write() as session:
        add_live_version(session, project, ["click"])
    names = [each["name"] for each in ok(api.admin.get(f"{project.path}/models"))["versions"]]
    assert names == ["prompt-1", "learnt-5", "learnt-4", "learnt-1"]


def test_offers_stop_when_they_do_not_pay_and_come_back_when_they_would(api, project):
    database, size = api.context.database, true_mask(0)["size"]
    elsewhere = masks.encode_patch(Patch(0, 0, np.ones((2, 2), bool)), *size)

    def threshold_after(first_seed, right):
        for seed, image_id in enumerate(project.add_images(3, first_seed), first_seed):
            record_finds(
                database,
                project.id,
                image_id,
                [Find(true_mask(seed) if right else elsewhere, 0.99, not right)],
            )
            ok(
                api.admin.save(
                    image_id,
                    [
                        {
                            "id": "a",
                            "class_id": 1,
                            "mask": true_mask(seed),
                            "box": [1, 1, 9, 9],
                            "origin": "accepted",
                        }
                    ],
                    complete=True,
                )
            )
        assert len(score_finished(database, project.id)) == 3 * (not right)
        with database.read() as session:
            return offer_threshold(session, Settings(), project.id)

    assert threshold_after(0, right=False) > 1
    assert threshold_after(3, right=True) < 0.8
    curve = ok(api.admin.get(f"{project.path}/learning/effort"))
    assert [(each["images"], each["actions"], each["dismissed_offers"]) for each in curve] == [
        (3, 9, 3),
        (6, 6, 0),
    ]


def test_sure_takes_no_prompt_and_offers_nothing_before_any_model(api, project):
    (image_id,) = project.add_images(1)
    form = {"image_id": image_id, "sure": "true"}
    assert ok(api.admin.post("/predict", data=form))["objects"] == []
    assert "no prompt" in refused(api.admin.post("/predict", data={**form, "boxes": "[[1, 1, 9, 9]]"}), 422)


@pytest.mark.parametrize("newer", [0, 1, 3])
def test_a_roll_back_undoes_the_version_that_was_shown_and_those_since(api, project, newer):
    with api.context.database.write() as session:
        add_live_version(session, project, ["box", "click"])
        for _ in range(1 + newer):
            add_live_version(session, project, ["box", "click"], learnt=True)
            drop_superseded(session, api.context.storage, project.id)
    path, shown = f"{project.path}/models/roll-back", {"slots": ["box"], "version": "learnt-1"}
    live = ok(api.admin.post(path, json=shown))["live"]
    assert (live["box"], live["click"]) == ("prompt-1", f"learnt-{1 + newer}")
    assert "already" in refused(api.admin.post(path, json=shown), 409)
    assert "slots" in refused(api.admin.post(path, json={"version": "prompt-1"}), 422)


def test_where_it_learns_the_advice_is_never_to_train(api, project, monkeypatch):
    monkeypatch.setattr(api.context.settings, "learning", True)

    def advice():
        return {
            each["code"]: each["text"] for each in ok(api.admin.get(f"{project.path}/model-report"))["advice"]
        }

    label(project, 1, weak=True)
    assert "starts by itself" in advice()["confirm-masks"]
    label(project, 6, 1)
    assert advice() == {}
    # As after an import, which saves nothing through the editor's route.
    with api.context.database.write() as session:
        session.execute(delete(LearningRow))
    assert advice() == {"learn": "The models have not learnt from the masks of 6 images yet."}
    ok(api.admin.put(f"{project.path}/learning", json={"enabled": True}))
    assert advice() == {}
    ok(api.admin.put(f"{project.path}/learning", json={"enabled": False}))
    assert list(advice()) == ["train"]


def test_learnt_versions_take_neither_the_name_nor_the_place_of_a_trained_one(api, project):
    with api.context.database.write() as session:
        for learnt in (False, False, True, True):
            add_live_version(session, project, ["box"], learnt=learnt)
    assert ok(api.admin.post(f"{project.path}/models/prune", json={"keep": 1}))["names"] == [
        "learnt-1",
        "prompt-1",
    ]
    assert ok(api.admin.post(f"{project.path}/models/prompt/promote"))["live"]["box"] == "prompt-2"


def test_imported_masks_are_no_part_of_the_effort(api, project):
    (image_id,) = project.add_images(1)
    imported = {"id": "a", "class_id": 1, "mask": true_mask(0), "origin": "imported"}
    ok(api.admin.save(image_id, [imported, {"id": "b", "class_id": 1, "box": [1, 1, 9, 9]}], complete=True))
    score_finished(api.context.database, project.id)
    (run,) = ok(api.admin.get(f"{project.path}/learning/effort"))
    assert (run["objects"], run["actions"]) == (1, 2)
