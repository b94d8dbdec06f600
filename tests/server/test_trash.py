"""Undoing a deletion, and erasing for good."""

import hashlib
from datetime import timedelta

from sqlalchemy import func, select, update

from fewmask_server.annotations.tables import HistoryEntry
from fewmask_server.database import now
from fewmask_server.images import files, ingest, names
from fewmask_server.images.tables import Image
from fewmask_server.learning.records import Find, record_finds
from fewmask_server.learning.tables import OfferRecord
from fewmask_server.projects.tables import Project
from fewmask_server.storage import image_folder, project_folder
from fewmask_server.trash import class_erasure, service
from fewmask_server.trash.purge import purge
from tests.support.api import ok, refused
from tests.support.labels import BOX, MASKED
from tests.support.pictures import blob, encoded


def has_files(api, content):
    return any(api.context.storage.keys(image_folder(hashlib.sha256(content).hexdigest())))


def test_a_restored_image_has_its_labels_and_yields_a_name_taken_meanwhile(api, project):
    old = project.upload("x/a.png", encoded(blob(1)[0]))
    ok(api.admin.save(old, [MASKED]))
    ok(api.admin.delete(f"/api/images/{old}"))
    assert "trash" in refused(api.admin.save(old, [], revision=1), 404)
    project.upload("x/a.png", encoded(blob(2)[0]))

    assert [image["name"] for image in ok(api.admin.get(f"{project.path}/trash"))["images"]] == ["x/a.png"]
    ok(api.admin.post(f"{project.path}/trash/restore", json={"image_ids": [old]}))

    restored = ok(api.admin.get(f"/api/images/{old}"))
    assert (restored["name"], restored["mask_count"]) == (f"x/a (restored {old}).png", 1)


def test_a_restored_name_stays_within_the_limits():
    for name in ("é" * 120 + "x.png", "/".join(["d" * 245] * 4) + "/name-of-some.png"):
        marked = names.with_mark(names.clean_name(name), " (restored 1234567)")
        assert names.clean_name(marked) == marked and marked.endswith(" (restored 1234567).png")


def test_erasing_removes_files_only_with_the_last_image_that_has_them(api, project):
    content, other = encoded(blob(100)[0]), api.project()
    first, twin = project.upload("a.png", content), other.upload("b.png", content)
    ok(api.admin.save(first, [MASKED]))
    erase = f"{project.path}/trash/erase"
    assert ok(api.admin.post(erase, json={"image_ids": [first], "everything": True}))["images"] == 0
    for image in (first, twin):
        ok(api.admin.delete(f"/api/images/{image}"))

    assert ok(api.admin.post(erase, json={"image_ids": [first, twin]}))["images"] == 1
    assert has_files(api, content)
    with api.context.database.read() as session:
        assert session.scalar(select(func.count()).where(HistoryEntry.image_id == first)) == 0
    ok(api.admin.post(f"{other.path}/trash/erase", json={"everything": True}))
    assert not has_files(api, content)


def test_erasing_a_class_takes_its_objects_out_of_history_but_a_merged_one_keeps_them(api):
    project = api.project(["kept", "deleted", "merged", "merged into deleted"])
    (image,) = project.add_images(1)
    ok(api.admin.save(image, [BOX | {"id": str(n), "class_id": n} for n in (1, 2, 3, 4)]))
    ok(api.admin.post(f"{project.path}/classes/3/merge", json={"into": 1}))
    ok(api.admin.post(f"{project.path}/classes/4/merge", json={"into": 2}))
    ok(api.admin.delete(f"{project.path}/classes/2"))

    ok(api.admin.post(f"{project.path}/trash/erase", json={"class_ids": [2, 3, 4]}))

    for labels in (api.admin.annotation(image), ok(api.admin.get(f"/api/images/{image}/history/1"))):
        assert [(item["id"], item["class_id"]) for item in labels["objects"]] == [("1", 1), ("3", 1)]
        assert labels["orphans"] == []
    assert ok(api.admin.get(f"{project.path}/trash"))["classes"] == []


def erase(project, **selection):
    return ok(project.api.admin.post(f"{project.path}/trash/erase", json=selection))


def classes_in(api, image, revision):
    labels = ok(api.admin.get(f"/api/images/{image}/history/{revision}"))
    return [item["class_id"] for item in labels["objects"] + labels["orphans"]]


def test_a_merged_class_that_can_be_restored_outlasts_the_class_it_joined(api, project):
    (image,) = project.add_images(1)
    ok(api.admin.save(image, [BOX, MASKED]))
    ok(api.admin.post(f"{project.path}/classes/1/merge", json={"into": 2}))
    ok(api.admin.delete(f"{project.path}/classes/2"))

    erase(project, class_ids=[2])

    assert ok(api.admin.post(f"{project.path}/trash/restore", json={"class_ids": [1, 2]}))["classes"] == 1
    assert [item["id"] for item in api.admin.annotation(image)["objects"]] == [BOX["id"]]
    assert classes_in(api, image, 1) == [1]


def test_an_erased_class_leaves_revisions_of_images_that_no_longer_have_it(api, project, monkeypatch):
    monkeypatch.setattr(class_erasure, "_BATCH", 1)
    (elsewhere,), images = api.project().add_images(1), project.add_images(2)
    for image in (elsewhere, *images):
        ok(api.admin.save(image, [BOX, MASKED]))
        ok(api.admin.save(image, [BOX]))
    ok(api.admin.delete(f"{project.path}/classes/2"))

    erase(project, class_ids=[2])

    assert [classes_in(api, image, 1) for image in (elsewhere, *images)] == [[1, 2], [1], [1]]


def test_erasing_takes_what_a_model_found_beforehand(api, project):
    erased, other = images = project.add_images(2)
    for image in images:
        record_finds(api.context.database, project.id, image, [Find(MASKED["mask"], 0.9, True)])

    def finds():
        with api.context.database.read() as session:
            stored = select(OfferRecord.image_id, OfferRecord.finds).filter_by(project_id=project.id)
            return {image: len(found or ()) for image, found in session.execute(stored)}

    ok(api.admin.delete(f"/api/images/{erased}"))
    erase(project, image_ids=[erased])
    assert finds() == {other: 1}
    ok(api.admin.delete(f"{project.path}/classes/2"))
    erase(project, class_ids=[2])
    assert finds() == {other: 0}


def test_a_save_goes_through_while_a_class_is_erased_and_is_kept(api, project, monkeypatch):
    (image,) = project.add_images(1)
    ok(api.admin.save(image, [MASKED]))
    ok(api.admin.delete(f"{project.path}/classes/2"))
    rewrite, waiting = class_erasure.without_classes, [[BOX]]

    def save_meanwhile(*arguments):
        if waiting:
            ok(api.admin.save(image, waiting.pop()))
        return rewrite(*arguments)

    monkeypatch.setattr(class_erasure, "without_classes", save_meanwhile)
    erase(project, class_ids=[2])

    labels = api.admin.annotation(image)
    assert ([item["id"] for item in labels["objects"]], labels["orphans"]) == ([BOX["id"]], [])
    assert [classes_in(api, image, revision) for revision in (1, 2)] == [[], [1]]


def test_one_deletion_is_restored_and_a_later_one_is_not_erased_unseen(api, project):
    def delete(*image_ids):
        ok(api.admin.post(f"{project.path}/images/bulk", json={"action": "delete", "image_ids": image_ids}))
        return ok(api.admin.get(f"{project.path}/trash"))

    images = project.add_images(6)
    delete(*images[:2])
    seen = delete(*images[2:5])
    delete(images[5])
    newer, older = seen["deletions"]
    assert (newer["images"], older["images"]) == (3, 2)

    ok(api.admin.post(f"{project.path}/trash/restore", json={"deleted_at": older["deleted_at"]}))
    assert erase(project, everything=True, until=seen["last_deleted_at"])["images"] == 3

    assert [image["id"] for image in ok(api.admin.get(f"{project.path}/images"))["items"]] == images[:2]
    assert [image["id"] for image in ok(api.admin.get(f"{project.path}/trash"))["images"]] == images[5:]


def test_a_project_is_restored_or_erased_with_all_it_holds(api, project):
    content, model = encoded(blob(101)[0]), f"{project_folder(project.id)}/models/weights"
    image, annotator = project.upload("a.png", content), project.member("annotator")
    ok(annotator.save(image, [MASKED], seconds=1))
    api.context.storage.put(model, b"weights")
    trashed = f"/api/trash/projects/{project.id}"
    refused(api.admin.delete(trashed), 404)

    ok(api.admin.delete(project.path))
    refused(annotator.get(f"/api/images/{image}"), 404)
    refused(annotator.post(f"{trashed}/restore"), 403)
    assert ok(annotator.get("/api/trash/projects")) == ok(annotator.get("/api/projects")) == []
    assert project.id in [row["id"] for row in ok(api.admin.get("/api/trash/projects"))]
    assert ok(api.admin.post(f"{trashed}/restore"))["counts"]["masks"] == 1

    ok(api.admin.delete(project.path))
    ok(api.admin.delete(trashed))
    with api.context.database.read() as session:
        assert session.get(Project, project.id) is None
    assert not has_files(api, content) and not api.context.storage.exists(model)


def test_the_purge_erases_after_thirty_days_and_no_sooner(api, project):
    ages = dict(zip(project.add_images(2), (29.9, 30.1), strict=True))
    with api.context.database.write() as session:
        for image, days in ages.items():
            session.execute(update(Image).where(Image.id == image).values(deleted_at=now() - timedelta(days)))

    purge(api.context)

    assert [ages[image["id"]] for image in ok(api.admin.get(f"{project.path}/trash"))["images"]] == [29.9]


def test_namesakes_are_restored_across_batches(api, project, monkeypatch):
    monkeypatch.setattr(service, "_BATCH", 2)
    images = []
    for seed in range(3):
        images.append(project.upload("a.png", encoded(blob(seed)[0])))
        ok(api.admin.delete(f"/api/images/{images[-1]}"))

    assert ok(api.admin.post(f"{project.path}/trash/restore", json={"everything": True}))["images"] == 3

    names = [image["name"] for image in ok(api.admin.get(f"{project.path}/images"))["items"]]
    assert names == [f"a (restored {images[0]}).png", f"a (restored {images[1]}).png", "a.png"]


def test_an_erased_image_is_out_of_reach_before_its_files_go(api, project):
    (image,) = project.add_images(1)
    with api.context.database.write() as session:
        session.execute(update(Image).where(Image.id == image).values(deleted_at=service.CONDEMNED))
    for part in ("view", "thumbnail", "original"):
        refused(api.admin.get(f"/api/images/{image}/{part}"), 404)


def test_files_that_never_got_a_row_are_swept_and_no_others(api, project, monkeypatch):
    killed, retried, unknown = (encoded(blob(seed)[0]) for seed in (102, 103, 104))
    for content in (killed, retried):
        ingest.prepare(api.context, "a.png", content)
    project.upload("a.png", retried)
    # As the store looks to a server that was started on another database.
    api.context.storage.put(files.original_key(hashlib.sha256(unknown).hexdigest()), unknown)
    files.discard_abandoned(api.context)
    assert has_files(api, killed)

    monkeypatch.setattr(files, "_LONGEST_ARRIVAL", timedelta(minutes=-1))
    files.discard_abandoned(api.context)

    assert [has_files(api, content) for content in (killed, retried, unknown)] == [False, True, True]
    assert not any(api.context.storage.keys("arriving"))
