"""Imported labels, a model's suggestions, and what training gets to see."""

from fewmask_ml.geometry import Point
from fewmask_ml.pool import LabelledObject
from fewmask_server.annotations import reader
from fewmask_server.annotations.batches import in_batches
from fewmask_server.annotations.imported import ImportedLabels, import_labels
from fewmask_server.annotations.schemas import AnnotatedObject
from tests.support.api import ok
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
