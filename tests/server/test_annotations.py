"""Saving labels, and their history."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from fewmask_server.annotations import history
from tests.support.api import ok, refused
from tests.support.labels import BOX, MASK, MASKED
from tests.support.pictures import rectangle


@pytest.fixture
def image(project):
    return project.add_images(1)[0]


def test_objects_come_back_in_order_with_their_provenance(api, image):
    assert api.admin.annotation(image) == {
        "revision": 0,
        "complete": False,
        "ignore": None,
        "regions": [],
        "objects": [],
        "orphans": [],
    }
    suggested = {"id": "s", "class_id": 1, "mask": MASK, "state": "suggested", "model": "sam", "score": 0.5}
    accepted = suggested | {"id": "t", "state": "confirmed"}
    clicked = {"id": "p", "class_id": 1, "points": [[95.5, 0, 1], [3, 3, 0]]}
    overhanging = BOX | {"box": [-5, 2.5, 200, 20]}

    saved = ok(api.admin.save(image, [suggested, MASKED, overhanging, accepted, clicked], complete=True))

    assert saved == {"revision": 1, "complete": True, "state": "complete", "orphaned": []}
    objects = api.admin.annotation(image)["objects"]
    assert [(item["id"], item["state"], item["origin"]) for item in objects] == [
        ("s", "suggested", None),
        ("b", "confirmed", "drawn"),
        ("a", None, None),
        ("t", "confirmed", "accepted"),
        ("p", None, None),
    ]
    assert (objects[1]["mask"], objects[2]["box"], objects[4]["points"]) == (
        MASK,
        [0, 2.5, 96, 20],
        clicked["points"],
    )
    summary = ok(api.admin.get(f"/api/images/{image}"))
    assert (summary["mask_count"], summary["weak_count"], summary["suggested_count"]) == (2, 2, 1)


def test_bad_objects_are_refused_with_the_cause_and_harm_nothing(api, image):
    ok(api.admin.save(image, [MASKED]))
    before = api.admin.annotation(image)
    for fields, cause in [
        ({"box": [0, 0, float("nan"), 5]}, "finite"),
        ({"box": [0, 0, float("inf"), 5]}, "finite"),
        ({"box": [5, 5, 5, 9]}, "no area"),
        ({"box": [96, 0, 120, 9]}, "wholly outside"),
        ({"points": [[96, 1, 1]]}, "outside"),
        ({"points": [[1, 1, 2]]}, "0 or 1"),
        ({"class_id": 9}, "no class 9"),
        ({"class_id": 2**40}, "class_id"),
        ({"mask": {"size": [64, 96], "counts": "\x7fé"}}, "run-length"),
        ({"mask": {"size": [64, 96], "counts": "11"}}, "add up"),
        ({"mask": rectangle(0, 0, 5, 5, width=64, height=96)}, "size"),
        ({"box": None}, "marks nothing"),
        ({"id": "b"}, "twice"),
        ({"bbox": [1, 1, 5, 5]}, "bbox"),
    ]:
        body = json.dumps({"revision": 1, "objects": [MASKED, BOX | fields]})
        reply = api.admin.put(
            f"/api/images/{image}/annotation", content=body, headers={"Content-Type": "application/json"}
        )
        assert cause in refused(reply, 422)
    assert "ignored region" in refused(api.admin.save(image, [], ignore={"size": [1, 1], "counts": "1"}), 422)
    assert api.admin.annotation(image) == before


def test_the_ignored_region_stays_unless_it_is_named(api, image):
    ok(api.admin.save(image, [], ignore=MASK))
    ok(api.admin.save(image, [BOX]))
    assert api.admin.annotation(image)["ignore"] == MASK
    ok(api.admin.save(image, [BOX], ignore=None))
    assert api.admin.annotation(image)["ignore"] is None


def test_a_stale_save_is_refused_with_the_current_state(api, project, image):
    ok(api.admin.save(image, [BOX]))
    reply = project.member("annotator").save(image, [MASKED], revision=0)
    refused(reply, 409)
    assert reply.json()["current"] == api.admin.annotation(image)
    assert [item["id"] for item in reply.json()["current"]["objects"]] == ["a"]


def test_a_retry_is_acknowledged_once_more_and_changes_nothing(api, image):
    first = {"revision": 0, "save_id": "one", "seconds": 4}
    assert ok(api.admin.save(image, [BOX], **first)) == ok(api.admin.save(image, [BOX], **first))
    ok(api.admin.save(image, [MASKED]))

    assert ok(api.admin.save(image, [BOX], **first))["revision"] == 1
    refused(api.admin.save(image, [BOX, MASKED], **first), 409)
    assert [item["id"] for item in api.admin.annotation(image)["objects"]] == ["b"]


def test_of_simultaneous_saves_exactly_one_wins(api, image):
    for revision in range(3):
        with ThreadPoolExecutor(6) as threads:
            saves = [
                threads.submit(api.admin.save, image, [BOX | {"id": str(n)}], revision=revision)
                for n in range(6)
            ]
        statuses = [save.result().status_code for save in saves]
        assert sorted(statuses) == [200] + [409] * 5
        assert api.admin.annotation(image)["objects"][0]["id"] == str(statuses.index(200))


def test_history_names_people_and_restores(api, project, image):
    annotator, path = project.member("annotator"), f"/api/images/{image}/history"
    ok(api.admin.save(image, [BOX, MASKED], complete=True))
    ok(annotator.save(image, []))

    assert len(ok(annotator.get(f"{path}/1"))["objects"]) == 2
    refused(annotator.post(f"{path}/1/restore", json={"revision": 1}), 409)
    refused(annotator.post(f"{path}/7/restore", json={"revision": 2}), 404)
    restored = ok(annotator.post(f"{path}/1/restore", json={"revision": 2}))

    assert restored == annotator.annotation(image) == ok(annotator.get(f"{path}/1")) | {"revision": 3}
    assert [(entry["action"], entry["user"], entry["object_count"]) for entry in ok(annotator.get(path))] == [
        ("restored", annotator.username, 2),
        ("saved", annotator.username, 0),
        ("saved", api.admin.username, 2),
    ]


def test_old_autosaves_are_thinned_but_not_the_one_before_a_deletion(api, image, monkeypatch):
    monkeypatch.setattr(history, "KEPT_IN_FULL", 2)
    for count in (1, 2, 3, 0, 1, 2, 3):
        ok(api.admin.save(image, [BOX | {"id": str(n)} for n in range(count)]))
    assert [entry["revision"] for entry in ok(api.admin.get(f"/api/images/{image}/history"))] == [7, 6, 3]
