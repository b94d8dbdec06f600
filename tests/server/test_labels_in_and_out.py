"""Imported labels, a model's suggestions, and what training gets to see."""

import hashlib

from fewmask_ml.geometry import Point
from fewmask_ml.pool import LabelledObject
from fewmask_server.annotations import reader, standing
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.document import Document
from fewmask_server.annotations.imported import ImportedLabels, import_labels
from fewmask_server.annotations.schemas import AnnotatedObject
from tests.support.api import ok, refused
from tests.support.labels import BOX, MASK, MASKED, suggest
from tests.support.pictures import rectangle

OTHER_MASK = rectangle(0, 0, 5, 5)


def imported(project, *pairs):
    batch = [ImportedLabels(image, [AnnotatedObject(**item) for item in objects]) for image, objects in pairs]
    with project.api.context.database.write() as session:
        return [result.outcome for result in import_labels(session, project.id, batch)]


def test_importing_again_adds_nothing_and_never_downgrades_or_replaces_a_person(api, project):
    masked, weak, drawn, empty, bad = project.add_images(5)
    ok(api.admin.save(drawn, [BOX]))
    batch = [
        (masked, [MASKED]),
        (weak, [BOX]),
        (drawn, [MASKED]),
        (empty, []),
        (bad, [BOX | {"class_id": 9}]),
    ]

    assert imported(project, *batch) == ["added", "added", "kept_persons_work", "added", "invalid"]
    assert imported(project, *batch) == [
        "unchanged",
        "unchanged",
        "kept_persons_work",
        "unchanged",
        "invalid",
    ]
    assert imported(project, (masked, [BOX]), (weak, [MASKED])) == ["kept_masks", "replaced"]
    stored = api.admin.annotation(masked)
    assert (stored["revision"], stored["complete"], stored["objects"][0]["origin"]) == (1, True, "imported")
    assert api.admin.annotation(bad)["revision"] == 0


def test_suggestions_make_no_save_stale_and_replace_no_work(api, project):
    untouched, started = project.add_images(2)
    corrected = BOX | {"id": "c", "mask": MASK, "state": "suggested", "origin": "corrected"}
    ok(api.admin.save(started, [BOX, MASKED, corrected]))
    offer = {"for_weak": dict.fromkeys("abc", (OTHER_MASK, 0.7)), "found": [(1, OTHER_MASK, 0.6)]}

    assert suggest(project, untouched, **offer) and suggest(project, untouched, **offer)
    assert not suggest(project, started, revision=0, **offer)
    assert suggest(project, started, revision=1, **offer)

    assert [(item["mask"], item["state"]) for item in api.admin.annotation(started)["objects"]] == [
        (OTHER_MASK, "suggested"),
        (MASK, "confirmed"),
        (MASK, "suggested"),
    ]
    summary = ok(api.admin.get(f"/api/images/{untouched}"))
    assert (summary["state"], summary["suggested_count"], summary["complete"]) == ("suggested", 1, False)
    ok(api.admin.save(untouched, [BOX], revision=0))
    ok(api.admin.save(started, [BOX], revision=1))


def test_training_sees_only_what_people_stand_behind(api, project, monkeypatch):
    monkeypatch.setattr(reader, "_BATCH", 1)
    labelled, negative, rejected, trashed, only_suggested, _untouched = project.add_images(6)
    suggestion = {"mask": MASK, "state": "suggested", "model": "sam"}
    objects = [
        {"id": "weak", "class_id": 1, "points": [[12, 12, 1], [2, 2, 0]], **suggestion},
        {"id": "unprompted", "class_id": 1, **suggestion},
        {"id": "accepted", "class_id": 1, "mask": MASK, "model": "prompt-1", "origin": "accepted"},
        {"id": "corrected", "class_id": 1, "mask": MASK, "model": "prompt-1", "origin": "corrected"},
        MASKED,
    ]
    for image in (labelled, rejected, trashed):
        ok(api.admin.save(image, objects))
    ok(api.admin.save(negative, [], complete=True))
    suggest(project, only_suggested, found=[(1, MASK, 0.9)])
    ok(
        api.admin.post(
            f"/api/images/{rejected}/review", json={"revision": 1, "decision": "send_back", "comment": "No"}
        )
    )
    ok(api.admin.delete(f"/api/images/{trashed}"))
    ok(api.admin.delete(f"{project.path}/classes/2"))

    found = reader.read_labels(api.context.database, project.id, reader.HAS_LABELS)
    samples = {labels.image.id: labels.sample(load=None) for labels in found}

    assert list(samples) == [labelled, negative]
    assert samples[negative].fully_masked and not samples[labelled].complete
    assert samples[labelled].objects == [
        LabelledObject(1, points=(Point(12, 12), Point(2, 2, False))),
        LabelledObject(1, mask=MASK, made_by="prompt-1"),
        LabelledObject(1, mask=MASK),
    ]


def test_a_batch_ends_at_so_many_images_or_so_many_objects():
    objects = [1, 1, 1, 3000, 3000, 9000, 1]
    assert list(in_batches(objects, int, 3)) == [[1, 1, 1], [3000, 3000], [9000], [1]]


def test_tracks_locks_and_regions_outlast_everything_that_does_not_name_them(api, project):
    (image,) = project.add_images(1)
    path, suggestion = f"/api/images/{image}", {"id": "s", "class_id": 1, "mask": MASK, "state": "suggested"}

    def kept():
        labels = api.admin.annotation(image)
        return labels["regions"], [(item.get("track"), item.get("locked")) for item in labels["objects"]]

    marked = [MASKED | {"track": "t"}, suggestion | {"locked": True}]
    ok(api.admin.save(image, marked, regions=[[-3, 0.6, 40.2, 9999]]))
    first = [[0, 1, 40, 64]], [("t", None), (None, True)]
    assert kept() == first
    ok(api.admin.save(image, [MASKED, suggestion], complete=True))
    for action in ("clear_suggestions", "accept_suggestions", "accept"):
        ok(api.admin.post(f"{project.path}/images/bulk", json={"action": action, "image_ids": [image]}))
    ok(api.admin.post(f"{project.path}/classes/2/merge", json={"into": 1}))
    assert kept() == first

    objects = [item | {"track": "", "locked": False} for item in api.admin.annotation(image)["objects"]]
    assert ok(api.admin.save(image, objects, complete=True))["state"] == "accepted"
    revision = ok(api.admin.save(image, objects, regions=[]))["revision"]
    assert kept() == ([], [(None, None)] * 2)
    ok(api.admin.post(f"{path}/history/1/restore", json={"revision": revision}))
    assert kept() == first
    assert "Region 1" in refused(api.admin.save(image, [], regions=[[5, 5, 5.2, 9]]), 422)


def test_labels_without_regions_keep_the_digest_that_their_standing_is_stored_under():
    document = Document.of([AnnotatedObject(**BOX, track="t", locked=True)], None)
    stored = hashlib.sha256(b"[[null,[[1,[10.0,10.0,30.0,20.0],[],null]]],true]").hexdigest()
    assert standing._digest((standing._labels(document), True)) == stored


def test_no_model_or_import_takes_what_is_locked_or_adds_to_a_finished_region(api, project):
    beside, alone, cleared, brought = project.add_images(4)
    locked = {"id": "l", "class_id": 2, "mask": rectangle(20, 0, 40, 40), "locked": True}
    ok(api.admin.save(beside, [locked, BOX, BOX | {"id": "c", "locked": True}]))
    suggest(project, beside, revision=1, for_weak={"a": (MASK, 0.9), "c": (MASK, 0.9)})
    found = [item["mask"] for item in api.admin.annotation(beside)["objects"]]
    assert found == [locked["mask"], rectangle(10, 10, 20, 20), None]

    ok(api.admin.save(alone, [locked | {"state": "suggested"}]))
    assert ok(api.admin.save(cleared, [], regions=[[8, 8, 50, 50]]))["state"] == "started"
    for image, left in ((alone, locked["mask"]), (cleared, OTHER_MASK)):
        suggest(project, image, revision=1, found=[(1, MASK, 0.9), (1, OTHER_MASK, 0.9)])
        assert [item["mask"] for item in api.admin.annotation(image)["objects"]] == [left]

    imported(project, (brought, [MASKED]))
    ok(
        api.admin.save(
            brought, [api.admin.annotation(brought)["objects"][0] | {"locked": True}], complete=True
        )
    )
    again = [MASKED | {"mask": OTHER_MASK}]
    assert imported(project, (brought, again), (cleared, again)) == ["kept_persons_work"] * 2
