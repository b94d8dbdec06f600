"""The default method, from the request to the suggestions that follow it."""

import pytest

from fewmask_ml import masks
from tests.support.api import ok
from tests.support.jobs import run_waiting
from tests.worker.labelling import label, overlap, true_mask


@pytest.fixture(scope="module")
def database_kind():
    return "sqlite"


def test_auto_makes_two_versions_and_its_prompt_model_completes_weak_labels(api, project, tiny_training):
    label(project, 2)
    (weak,) = label(project, 1, 2, weak=True)
    job = ok(api.admin.post(f"{project.path}/train", json={**tiny_training, "method": "auto", "steps": 2}))
    run_waiting(api.context)
    versions = ok(api.admin.get(f"/api/jobs/{job['id']}"))["result"]["versions"]
    assert [(each["name"], each["unchecked"]) for each in versions] == [
        ("prompt-1", True),
        ("automatic-2", True),
    ]
    assert [(score["slot"], score["stock_iou"] > 0.5) for score in versions[0]["scores"]] == [
        ("box", True),
        ("click", True),
    ]

    # Two steps need not earn a place.
    ok(api.admin.post(f"{project.path}/models/prompt-1/promote"))
    ok(api.admin.post(f"{project.path}/prelabel"))
    run_waiting(api.context)
    (suggested,) = api.admin.annotation(weak)["objects"]
    assert (suggested["state"], suggested["box"]) == ("suggested", list(masks.bounding_box(true_mask(2))))
    assert suggested["model"] == "prompt-1"
    assert overlap(suggested["mask"], true_mask(2)) > 0.5
