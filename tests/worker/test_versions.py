"""A tiny real training run on each database, and all that can be done with the version that it makes."""

import json
import zipfile
from dataclasses import replace
from datetime import timedelta
from io import BytesIO

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from fewmask_ml import load_predictor, masks
from fewmask_server.errors import Busy
from fewmask_server.jobs import leases
from fewmask_server.jobs.service import submit
from fewmask_server.models import files, isolated
from fewmask_server.models.judging import judge_version, new_contender, stored_contender
from fewmask_server.models.live import live_models
from fewmask_server.models.pool import build_pool
from fewmask_server.models.storing import store_version
from fewmask_worker import handlers, prelabelling
from tests.support.api import ok, refused
from tests.support.jobs import run_waiting
from tests.support.pictures import blob, encoded, rectangle
from tests.worker.labelling import label, overlap, true_mask

UNSEEN = 500


def run(project, action, body=None):
    admin = project.api.admin
    job = ok(admin.post(f"{project.path}/{action}", json=body or {}))
    run_waiting(project.api.context)
    job = ok(admin.get(f"/api/jobs/{job['id']}"))
    assert job["state"] == "succeeded", job
    return job


def predict(project, **fields):
    file = {"image": encoded(blob(UNSEEN)[0])}
    return project.api.admin.post("/predict", files=file, data={"project": project.name, **fields})


def upload(project, archive):
    return project.api.admin.post(f"{project.path}/models", files={"file": archive})


def repacked(archive, **changes):
    changed = BytesIO()
    with zipfile.ZipFile(BytesIO(archive)) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            change = changes.get(name.replace(".", "_"), lambda content: content)
            target.writestr(name, change(source.read(name)))
    return changed.getvalue()


@pytest.fixture(scope="module")
def trained(api, tiny_training):
    """The project and its finished job. The steps are fixed, so the model is as good on a busy machine."""
    project = api.project()
    label(project, 24)
    project.add_images(1, UNSEEN)
    ok(api.admin.put(f"{project.path}/retraining", json={"prelabel": True}))
    return project, run(project, "train", tiny_training)


@pytest.fixture(scope="module")
def archive(api, trained):
    return api.admin.get(f"{trained[0].path}/models/automatic-1/download").content


@pytest.fixture
def copy(api, archive, monkeypatch):
    """Another project, whose class 2 is the model's class 1, with the model uploaded but not live."""
    monkeypatch.setattr(isolated, "try_model", lambda *given: None)
    project = api.project(["tool", "polyp"])
    ok(upload(project, archive))
    return project


def test_training_makes_a_checked_version_that_answers_with_no_restart(api, trained):
    project, job = trained
    (version,) = job["result"]["versions"]
    (score,) = version["scores"]
    assert job["result"]["live"] == {"box": "sam", "click": "sam", "automatic": "automatic-1"}
    assert (version["unchecked"], score["basis"], score["passed"]) == (False, "held-out", True)
    assert version["masked_images"] + score["images"] == 24
    assert job["curve"][-1]["loss"] > 0

    reply = ok(predict(project))
    assert (reply["model"], reply["objects"][0]["class"]) == ("automatic-1", "polyp")
    flat = masks.flatten([(each["class_id"], each["mask"]) for each in reply["objects"]], 64, 96)
    assert overlap(masks.encode(flat > 0), true_mask(UNSEEN)) > 0.6
    assert np.array_equal(Image.open(BytesIO(predict(project, format="png").content)), flat)


def test_the_report_shows_the_worst_held_out_images(api, trained):
    project, job = trained
    score = job["result"]["versions"][0]["scores"][0]
    worst = ok(api.admin.get(f"{project.path}/models/automatic/worst", params={"limit": 50}))
    scores = [each["iou"] for each in worst]
    assert scores == sorted(scores)
    assert np.mean(scores) == pytest.approx(score["iou"])
    assert worst[0]["truth"] == true_mask(int(worst[0]["name"][:4]))
    assert overlap(worst[-1]["predicted"], worst[-1]["truth"]) == pytest.approx(scores[-1])
    (point,) = ok(api.admin.get(f"{project.path}/model-report"))["learning_curve"]
    assert (point["version"], point["iou"]) == ("automatic-1", score["iou"])


def test_a_download_loads_without_a_server(archive, tmp_path):
    zipfile.ZipFile(BytesIO(archive)).extractall(tmp_path)
    assert "automatic" in load_predictor(tmp_path, compiled=False).slots
    assert json.loads((tmp_path / "version.json").read_text())["scores"][0]["basis"] == "held-out"


def test_files_that_a_killed_upload_left_are_swept_away(api, copy, monkeypatch):
    stray = f"projects/{copy.id}/models/{'0' * 32}/model.safetensors"
    api.context.storage.put(stray, b"half a model")
    files.sweep_unused(api.context, copy.id)
    assert api.context.storage.exists(stray)
    monkeypatch.setattr(files, "_LONGEST_UPLOAD", timedelta(seconds=-5))
    files.sweep_unused(api.context, copy.id)
    assert not api.context.storage.exists(stray)
    assert ok(predict(copy, model="automatic"))["objects"]


def test_promoting_rolling_back_and_pruning(api, copy, archive):
    def live_after(action):
        return ok(api.admin.post(f"{copy.path}/models/{action}"))["live"]["automatic"]

    assert "No automatic model" in refused(predict(copy), 409)
    assert [ok(upload(copy, archive))["name"] for _ in range(2)] == ["automatic-2", "automatic-3"]
    assert [live_after("automatic-1/promote"), live_after("automatic-2/promote")] == [
        "automatic-1",
        "automatic-2",
    ]
    assert "is live" in refused(api.admin.delete(f"{copy.path}/models/automatic-2"), 409)
    wrong_slot = api.admin.post(f"{copy.path}/models/automatic-3/promote", json={"slots": ["click"]})
    assert "cannot answer" in refused(wrong_slot, 422)
    assert live_after("roll-back") == "automatic-1"

    assert ok(api.admin.post(f"{copy.path}/models/prune", json={"keep": 0}))["names"] == [
        "automatic-3",
        "automatic-2",
    ]
    assert sum(key.endswith(".safetensors") for key in api.context.storage.keys(f"projects/{copy.id}")) == 1
    assert "no model 'automatic-2'" in refused(predict(copy, model="automatic-2"), 404)
    assert ok(upload(copy, archive))["name"] == "automatic-4"
    assert live_after("roll-back") is None
    refused(api.admin.post(f"{copy.path}/models/roll-back"), 409)


def test_inverted_masks_are_pointed_out_and_do_not_displace_a_good_version(api, copy, tiny_training):
    ok(api.admin.post(f"{copy.path}/models/automatic-1/promote"))
    for seed, image_id in enumerate(image_ids := copy.add_images(6)):
        inverted = {"id": "a", "class_id": 2, "mask": masks.encode(~blob(seed)[1])}
        ok(api.admin.save(image_id, [inverted], complete=True))
    advice = ok(api.admin.get(f"{copy.path}/model-report"))["advice"][0]
    assert (advice["code"], advice["image_ids"]) == ("odd-labels", image_ids)
    result = run(copy, "train", {**tiny_training, "steps": 2})["result"]
    (score,) = result["versions"][0]["scores"]
    assert (result["live"]["automatic"], "inverted" in score["reason"]) == ("automatic-1", True)


def test_an_uploaded_version_has_no_score_in_its_new_project(api, trained, copy):
    (version,) = ok(api.admin.get(f"{copy.path}/models"))["versions"]
    (at_home,) = trained[1]["result"]["versions"][0]["scores"]
    assert (version["scores"], version["unchecked"]) == ([], True)
    assert [each["iou"] for each in version["scores_elsewhere"]] == [at_home["iou"]]
    assert ok(api.admin.get(f"{copy.path}/model-report"))["learning_curve"] == []


def test_a_version_answers_through_its_own_window_wherever_it_goes(api, archive):
    project, window = api.project(), {"channels": [{"low": 1000, "high": 2020, "shown": True}] * 3}
    with_window = repacked(
        archive, version_json=lambda text: json.dumps(json.loads(text) | {"window": window})
    )
    version = ok(upload(project, with_window))
    again = api.admin.get(f"{project.path}/models/{version['name']}/download").content
    assert json.loads(zipfile.ZipFile(BytesIO(again)).read("version.json"))["window"] == window
    assert version["window"] == window
    ok(api.admin.put(f"{project.path}/window", json={"window": {"channels": [{"low": 0, "high": 9}] * 3}}))
    deep = bytes(imagecodecs.png_encode(blob(UNSEEN)[0].astype(np.uint16) * 4 + 1000))
    asked = {"project": project.name, "model": version["name"]}

    uploaded = api.admin.post("/predict", files={"image": deep}, data=asked)
    stored = api.admin.post("/predict", data={"image_id": project.upload("deep.png", deep), **asked})

    expected = ok(predict(project, model=version["name"]))["objects"]
    assert expected and ok(uploaded)["objects"] == ok(stored)["objects"] == expected


def test_a_caller_with_no_job_judges_and_stores_a_version(api, archive, tmp_path):
    zipfile.ZipFile(BytesIO(archive)).extractall(tmp_path)
    project, predictor = api.project(), load_predictor(tmp_path, compiled=False)
    label(project, 3)
    pool, image_ids = build_pool(api.context, project.id)

    def publish(baseline):
        judgement = judge_version(new_contender(lambda: predictor, pool), {"automatic": baseline}, pool)
        return store_version(api.context, project.id, tmp_path, judgement, pool, image_ids).scores[0]

    first = publish(None)
    with api.context.database.read() as session:
        live = live_models(session, project.id).choose("automatic")
    # With nothing to load, it can give only the scores that were remembered.
    second = publish(replace(stored_contender(api.context, project.id, live), load=None))
    assert (first["passed"], second["passed"], second["rival"]) == (True, True, "automatic-1")
    assert second["rival_iou"] == pytest.approx(first["iou"])
    assert "another version went live" in publish(None)["reason"]
    assert ok(predict(project))["model"] == "automatic-2"


def test_a_version_follows_its_classes_into_another_project_a_merge_and_the_trash(api, copy):
    def classes_found():
        return {(each["class_id"], each["class"]) for each in ok(predict(copy, model="automatic"))["objects"]}

    assert classes_found() == {(2, "polyp")}
    assert "not trained on that class" in refused(predict(copy, model="automatic", **{"class": "tool"}), 422)
    ok(api.admin.post(f"{copy.path}/classes/2/merge", json={"into": 1}))
    assert classes_found() == {(1, "tool")}
    ok(api.admin.delete(f"{copy.path}/classes/1"))
    assert classes_found() == set()


def test_prelabelling_suggests_and_disputes_but_changes_no_ones_work(api, copy):
    ok(api.admin.post(f"{copy.path}/models/automatic-1/promote"))
    untouched, right, wrong, called_empty = copy.add_images(4, UNSEEN)
    saved = {right: true_mask(UNSEEN + 1), wrong: rectangle(0, 0, 20, 10)}
    for image_id, mask in saved.items():
        ok(api.admin.save(image_id, [{"id": "a", "class_id": 2, "mask": mask}], complete=True))
    ok(api.admin.save(called_empty, [], complete=True))

    assert run(copy, "prelabel")["result"]["objects_suggested"] >= 1
    annotation = api.admin.annotation(untouched)
    assert (annotation["revision"], annotation["complete"]) == (0, False)
    assert {(each["state"], each["model"], each["class_id"]) for each in annotation["objects"]} == {
        ("suggested", "automatic-1", 2)
    }
    assert {each: api.admin.annotation(each)["objects"][0]["mask"] for each in saved} == saved
    assert api.admin.annotation(called_empty)["objects"] == []

    def listed(**query):
        return {image["id"] for image in ok(api.admin.get(f"{copy.path}/images", params=query))["items"]}

    assert listed(disputed=True) - {called_empty} == {wrong}
    assert listed(order="doubt") == {untouched}


def test_prelabelling_can_follow_a_version_that_goes_live(api, trained):
    project, _ = trained
    (untouched,) = ok(api.admin.get(f"{project.path}/images", params={"order": "doubt"}))["items"]
    assert {each["model"] for each in api.admin.annotation(untouched["id"])["objects"]} == {"automatic-1"}


def do_nothing(job):
    return {}


def test_prelabelling_gives_way_to_training_and_goes_on_where_it_stopped(api, copy, monkeypatch):
    monkeypatch.setattr(prelabelling, "_STORE_EVERY_SECONDS", -1)
    monkeypatch.setattr(prelabelling, "_LEAST_TURN_SECONDS", -1)
    monkeypatch.setattr(leases, "_TAKEN_WITHIN", timedelta(seconds=-5))
    monkeypatch.setitem(handlers.HANDLERS, "train", f"{__name__}:do_nothing")
    ok(api.admin.post(f"{copy.path}/models/automatic-1/promote"))
    image_ids, seen = copy.add_images(3, UNSEEN), []
    suggest = prelabelling.Labeller.suggest

    def ask_for_training_meanwhile(labeller, labels, sample):
        if not seen:
            with api.context.database.write() as session:
                submit(session, "train", copy.id, None, {})
        seen.append(labels.image.id)
        return suggest(labeller, labels, sample)

    monkeypatch.setattr(prelabelling.Labeller, "suggest", ask_for_training_meanwhile)
    job = run(copy, "prelabel")
    (training,) = ok(api.admin.get(f"{copy.path}/jobs", params={"kind": "train"}))
    assert training["finished_at"] < job["finished_at"]
    assert (seen, job["attempt"], job["result"]["images"]) == (image_ids, 2, 3)


def test_a_damaged_upload_is_refused_and_leaves_nothing(api, archive, database_kind):
    project = api.project(["tool"])
    damaged = [
        b"not a zip",
        archive[: len(archive) // 2],
        repacked(archive, version_json=lambda content: content.replace(b'"format": 1', b'"format": 99')),
        repacked(archive, model_json=lambda content: b"{}"),
    ]
    if database_kind == "sqlite":  # This one starts a process, which takes seconds.
        damaged.append(repacked(archive, model_safetensors=lambda content: content[:-100]))
    for each in damaged:
        assert "ownload" in refused(upload(project, each), 422)
    assert ok(api.admin.get(f"{project.path}/models"))["versions"] == []
    assert [each["name"] for each in ok(api.admin.get(f"{project.path}/classes"))] == ["tool"]
    assert list(api.context.storage.keys(f"projects/{project.id}")) == []


def test_a_version_whose_files_could_not_be_stored_never_appears(api, copy, archive, monkeypatch):
    put = api.context.storage.put

    def put_all_but_the_settings(key, content):
        if key.endswith("model.json"):
            raise Busy("The file store is out of reach.")
        put(key, content)

    monkeypatch.setattr(api.context.storage, "put", put_all_but_the_settings)
    refused(upload(copy, archive), 503)
    assert len(ok(api.admin.get(f"{copy.path}/models"))["versions"]) == 1
    assert sum(key.endswith(".safetensors") for key in api.context.storage.keys(f"projects/{copy.id}")) == 1
