"""What reaches training, what is refused before it starts, and retraining by itself."""

import pytest

from fewmask_server.images.rows import is_held_out
from fewmask_server.models.pool import build_pool
from fewmask_server.models.training import retrain_where_due
from tests.support.api import ok, refused
from tests.support.labels import MASKED
from tests.support.pictures import blob, encoded, rectangle
from tests.worker.labelling import add_live_version, label, true_mask


def pool_ids(project):
    pool, image_ids = build_pool(project.api.context, project.id)
    return {image_ids[each.key] for each in pool.samples}, {image_ids[each.key] for each in pool.held_out}


def held_out_ids(project):
    page = ok(project.api.admin.get(f"{project.path}/images", params={"held_out": True, "limit": 1000}))
    return {image["id"] for image in page["items"]}


def training_jobs(project):
    return ok(project.api.admin.get(f"{project.path}/jobs", params={"kind": "train"}))


def test_from_twenty_masked_images_on_held_out_ones_never_reach_training(project):
    masked, weak = label(project, 19), label(project, 20, 100, weak=True)
    assert pool_ids(project) == ({*masked, *weak}, set())
    masked += label(project, 1, 19)
    held_out = held_out_ids(project)
    assert held_out & set(weak) and held_out & set(masked)
    assert pool_ids(project) == ({*masked, *weak} - held_out, held_out & set(masked))


def test_a_project_of_one_held_out_group_can_still_train(api, project):
    group = next(name for name in map(str, range(100)) if is_held_out("", name))
    for seed in range(20):
        file = {"file": (f"{seed}.png", encoded(blob(seed)[0]))}
        (image,) = ok(api.admin.post(f"{project.path}/images", files=file, data={"group": group}))["images"]
        ok(api.admin.save(image["id"], [{"id": "a", "class_id": 1, "mask": true_mask(seed)}]))
    assert [len(part) for part in pool_ids(project)] == [20, 0]


def test_suggestions_and_work_that_was_sent_back_are_not_trained_on(api, project):
    kept, sent_back = label(project, 2)
    review = {"revision": 1, "decision": "send_back", "comment": "Too tight"}
    ok(api.admin.post(f"/api/images/{sent_back}/review", json=review))
    boxed, undecided = project.add_images(2, 10)
    suggestion = {
        "id": "a",
        "class_id": 2,
        "mask": rectangle(1, 1, 9, 9),
        "state": "suggested",
        "model": "sam",
    }
    ok(api.admin.save(boxed, [{**suggestion, "box": [1, 1, 9, 9]}]))
    ok(api.admin.save(undecided, [suggestion], complete=True))
    pool, image_ids = build_pool(api.context, project.id)
    assert {image_ids[each.key]: each.has_masks for each in pool.samples} == {kept: True, boxed: False}


def test_a_region_is_complete_but_for_suggestions_and_ignored_pixels_that_no_mask_covers(api, project):
    empty, crowded = project.add_images(2)
    left = {"id": "s", "class_id": 1, "mask": rectangle(20, 0, 50, 10), "state": "suggested"}
    ok(api.admin.save(empty, [], regions=[[0, 0, 40, 40]]))
    ok(api.admin.save(crowded, [], ignore=rectangle(25, 10, 40, 20)))
    ok(api.admin.save(crowded, [left, {**MASKED, "mask": rectangle(0, 0, 30, 30)}], regions=[[0, 0, 40, 40]]))
    pool, image_ids = build_pool(api.context, project.id)
    seen = {image_ids[each.key]: (each.fully_masked, each.regions, each.ignore) for each in pool.samples}
    regions = [(0, 0, 40, 40)]
    assert seen == {empty: (True, regions, None), crowded: (True, regions, rectangle(30, 0, 40, 20))}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"method": "prompt", "preset": "nonsense"}, "has no preset"),
        ({"method": "pnl", "settings": {"size": 7}}, "size"),
        ({"method": "prompt", "settings": {"speed": 11}}, "Its settings are"),
        ({"minutes": 0}, "minutes"),
        ({}, "no confirmed masks"),
    ],
)
def test_training_that_cannot_work_is_refused_with_its_cause(api, project, body, cause):
    label(project, 1, weak=True)
    assert cause in refused(api.admin.post(f"{project.path}/train", json=body), 422)
    assert training_jobs(project) == []


def test_every_listed_preset_and_default_is_accepted(api, project):
    label(project, 1)
    for method in ok(api.admin.get(f"{project.path}/methods")):
        assert all(setting["description"] for setting in method["settings"])
        defaults = {setting["name"]: setting["default"] for setting in method["settings"]}
        for preset, changes in method["presets"].items():
            body = {"method": method["method"], "preset": preset, "settings": defaults | changes}
            job = ok(api.admin.post(f"{project.path}/train", json=body))
            assert job["params"]["minutes"] == method["default_minutes"]


def test_a_project_retrains_by_itself_as_masks_are_confirmed(api, project):
    def runs_after(count, first_seed):
        label(project, count, first_seed)
        retrain_where_due(api.context.database)
        return len(training_jobs(project))

    ok(api.admin.put(f"{project.path}/retraining", json={"enabled": True, "every": 6, "method": "prompt"}))
    assert [runs_after(4, 0), runs_after(1, 4), runs_after(6, 5)] == [0, 1, 1]
    ok(api.admin.post(f"/api/jobs/{training_jobs(project)[0]['id']}/cancel"))
    assert runs_after(0, 11) == 2
    newest = training_jobs(project)[0]
    assert (newest["user_id"], newest["params"]["method"]) == (None, "prompt")
    ok(api.admin.post(f"/api/jobs/{newest['id']}/cancel"))
    assert runs_after(5, 11) == 2


def test_masks_in_the_trash_do_not_put_off_retraining(api, project):
    unwanted = label(project, 4)[1:]
    job = ok(api.admin.post(f"{project.path}/train", json={}))
    ok(api.admin.put(f"{project.path}/retraining", json={"enabled": True, "every": 2}))
    ok(api.admin.post(f"/api/jobs/{job['id']}/cancel"))
    ok(api.admin.post(f"{project.path}/images/bulk", json={"action": "delete", "image_ids": unwanted}))
    retrain_where_due(api.context.database)
    assert len(training_jobs(project)) == 1
    label(project, 2, 4)
    retrain_where_due(api.context.database)
    assert len(training_jobs(project)) == 2


def test_the_report_does_not_take_a_prompt_model_to_have_learnt_from_boxes(api, project):
    label(project, 1)
    label(project, 20, 1, weak=True)
    with api.context.database.write() as session:
        add_live_version(session, project, ["box"], weak_labels=20)
    advice = ok(api.admin.get(f"{project.path}/model-report"))["advice"]
    assert (
        advice[0]["text"]
        == "No version has learnt from the boxes and points yet. Train with the recommended method."
    )


def test_the_report_leads_a_newcomer_on_and_asks_for_fair_held_out_masks(api, project):
    def advice():
        return {each["code"]: each for each in ok(api.admin.get(f"{project.path}/model-report"))["advice"]}

    assert list(advice()) == ["add-images"]
    label(project, 2, model="sam")
    assert "3 more images" in advice()["confirm-masks"]["text"]
    label(project, 18, 2, model="sam")
    assert list(advice()) == ["train", "correct-held-out"]
    assert set() < set(advice()["correct-held-out"]["image_ids"]) <= held_out_ids(project)
