"""Learning with no button, from a confirmed mask to an image that opens with offers."""

from datetime import timedelta
from itertools import product
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from sqlalchemy import update

from fewmask_ml import masks
from fewmask_ml.layers import overlaps
from fewmask_server.images.tables import Image
from fewmask_server.learning.scheduling import learn_where_due
from fewmask_worker.learning import doubting, finding, job, tuning
from tests.support.api import ok, running_api
from tests.support.jobs import run_waiting
from tests.support.pictures import encoded, stack
from tests.worker.labelling import label, overlap, true_mask


@pytest.fixture(scope="module")
def api(new_settings):
    with running_api(new_settings("sqlite", learning=True)) as running:
        yield running


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(job, "_REST_SECONDS", 0)
    monkeypatch.setattr(finding, "_STEPS_AN_IMAGE", 12)
    monkeypatch.setattr(doubting, "_FRONT", 2)
    monkeypatch.setattr(tuning, "_LEAST_MASKS", 1000)


def learn(api):
    learn_where_due(api.context.database)
    run_waiting(api.context)


def offers(api, image_id):
    return ok(api.admin.post("/predict", data={"image_id": image_id, "sure": "true"}))


def versions(project):
    return ok(project.api.admin.get(f"{project.path}/models"))["versions"]


def test_finished_images_bring_offers_and_each_restart_goes_on_from_the_last(api, project):
    unseen, other = project.add_images(2, 50)
    assert offers(api, unseen)["objects"] == []
    label(project, 3)
    learn(api)
    learning = ok(api.admin.get(f"{project.path}/learning"))
    assert (learning["state"], learning["message"]) == ("resting", "Learnt from 3 images")
    assert ok(api.admin.get(f"{project.path}/jobs")) == []

    ok(api.admin.post(f"/api/images/{unseen}/prepare"))
    offered = offers(api, unseen)
    (offer,) = offered["objects"]
    assert (offered["model"], offer["class_id"]) == ("learnt-1", 1)
    assert overlap(offer["mask"], true_mask(50)) > 0.9
    assert api.admin.annotation(unseen)["objects"] == []
    doubts = [ok(api.admin.get(f"/api/images/{each}"))["doubt"] for each in (unseen, other)]
    assert 0 < max(doubt or 0 for doubt in doubts) < 0.5

    accepted = {"id": "a", "class_id": 1, "mask": offer["mask"], "origin": "accepted", "model": "learnt-1"}
    ok(api.admin.save(unseen, [accepted], complete=True))
    learn(api)
    assert [each["name"] for each in versions(project)] == ["learnt-2", "learnt-1"]
    # Twelve steps from nothing would not find it.
    (found,) = ok(api.admin.post("/predict", data={"image_id": other, "model": "learnt-2"}))["objects"]
    assert overlap(found["mask"], true_mask(51)) > 0.7
    last = ok(api.admin.get(f"{project.path}/learning/effort"))[-1]
    assert last == {"images": 4, "objects": 1, "actions": 0, "kept_offers": 1, "dismissed_offers": 0}


def test_a_sequence_is_doubted_by_one_frame(api, project, monkeypatch):
    monkeypatch.setattr(doubting, "_FRONT", 8)
    one, other = (project.upload(f"{seed}.tif", stack(6, seed)) for seed in range(2))
    loose = project.add_images(2)
    front = doubting.Doubting(SimpleNamespace(context=api.context, project_id=project.id))._front
    assert sorted(image.id for image in front()) == [one, other, *loose]

    with api.context.database.write() as session:
        session.execute(update(Image).filter_by(id=one + 3).values(doubt=0.4, priority=-0.4))
    assert sorted(image.id for image in front()) == [one + 3, other, *loose]


def test_a_finished_corner_teaches_the_finder_the_rest(api, project):
    rng = np.random.default_rng(0)
    pixels, cells = rng.integers(90, 130, (240, 240, 3), np.uint8), []
    for y, x in product(range(20, 240, 40), repeat=2):
        centre = (x + int(rng.integers(-5, 6)), y + int(rng.integers(-5, 6)))
        mask = cv2.circle(np.zeros((240, 240), np.uint8), centre, int(rng.integers(8, 13)), 1, -1) > 0
        pixels[mask] = (220, 60, 50)
        cells.append((max(x, y) < 120, masks.encode(mask)))
    (image,) = ok(api.admin.post(f"{project.path}/images", files={"file": ("a.png", encoded(pixels))}))[
        "images"
    ]
    marked = [{"id": str(n), "class_id": 1, "mask": mask} for n, (inside, mask) in enumerate(cells) if inside]
    ok(api.admin.save(image["id"], marked, regions=[[0, 0, 120, 120]]))
    learn(api)
    found = ok(api.admin.post("/predict", data={"image_id": image["id"], "model": "finder"}))["objects"]
    ious = overlaps([mask for inside, mask in cells if not inside], [each["mask"] for each in found])
    assert len(found) == 36 and ious.max(1).min() > 0.7


def test_the_prompt_model_is_tuned_in_rounds_and_goes_live_through_the_gate(api, project, monkeypatch):
    monkeypatch.setattr(tuning, "_LEAST_MASKS", 1)
    monkeypatch.setattr(tuning, "_FIRST_ROUND", 3)
    monkeypatch.setattr(tuning, "_STEPS_A_MASK", 3)
    (image_id,) = project.add_images(1)
    corrected = {"id": "a", "class_id": 1, "mask": true_mask(0), "origin": "corrected", "model": "sam"}
    ok(api.admin.save(image_id, [corrected]))
    monkeypatch.setattr("fewmask_worker.learning.labels._IN_HAND", timedelta(0))
    learn(api)
    (version,) = versions(project)
    assert (version["name"], version["method"], version["live_slots"]) == (
        "learnt-1",
        "prompt",
        ["box", "click"],
    )
    assert version["size_bytes"] < 70 << 20
    assert all("Every mask came from stock SAM" in each["reason"] for each in version["scores"])
