"""Frames that belong together, from their arrival to their erasing."""

from sqlalchemy import event, select
from sqlalchemy.dialects import postgresql

from fewmask_server.sequences.tables import Sequence
from tests.support.api import ok, refused
from tests.support.labels import MASKED
from tests.support.media import PATIENT_ID, SERIES_UID, dicom_slice, video
from tests.support.pictures import stack


def upload(project, name, data, **form):
    return ok(project.api.admin.post(f"{project.path}/images", files={"file": (name, data)}, data=form))[
        "images"
    ]


def sequence_of(api, image):
    return ok(api.admin.get(f"/api/sequences/{image['sequence_id']}"))


def test_a_stack_lists_its_frames_and_how_far_each_is(api, project):
    images = upload(project, "cells/a.tif", stack(3))
    ok(api.admin.save(images[1]["id"], [MASKED]))

    found = sequence_of(api, images[0])
    assert (found["name"], found["kind"], found["spacing"]) == ("cells/a.tif", "stack", None)
    assert found["frames"]["image_ids"] == [image["id"] for image in images]
    assert found["frames"]["states"] == ["empty", "confirmed", "empty"]
    last = ok(api.admin.get(f"/api/images/{images[2]['id']}"))
    assert (last["position"], last["view_url"]) == (2, found["frames"]["view_urls"][2])


def test_a_smaller_step_fills_the_same_video_in(api, project, tmp_path):
    data = video(tmp_path / "a.mp4", 6)
    sparse = upload(project, "a.mp4", data, frame_step=3)
    assert sequence_of(api, sparse[0])["frames"]["positions"] == [0, 1]

    every = upload(project, "a.mp4", data, frame_step=1)
    found = sequence_of(api, sparse[0])
    assert found["kind"] == "video"
    assert found["frames"]["image_ids"] == [image["id"] for image in every]
    assert found["frames"]["positions"] == list(range(6))


def test_a_series_that_comes_file_by_file_is_in_order_and_on_one_side(api, project):
    ids = {}
    for number, z in enumerate([4, 10, 0, 6]):
        (image,) = upload(project, f"ct/IM{number}", dicom_slice((0, 0, z)), group=f"group {number}")
        assert (image["sequence_id"] is None) == (number == 0)
        ids[z] = image["id"]
    found = sequence_of(api, image)
    assert found["frames"]["image_ids"] == [ids[z] for z in sorted(ids)]
    assert (found["frames"]["positions"], found["notice"][-3:]) == ([0, 2, 3, 5], " 2.")

    for z in (8, 2):
        upload(project, f"later/{z}.dcm", dicom_slice((0, 0, z)))
    found = sequence_of(api, image)
    assert (found["name"], found["spacing"], found["notice"]) == ("ct", [0.5, 0.8, 2], None)
    listed = api.admin.get(f"{project.path}/images")
    assert len({(each["group"], each["held_out"]) for each in ok(listed)["items"]}) == 1
    assert ok(api.admin.get(f"/api/images/{ids[4]}"))["window"], "Also the slice that came alone shares one."
    told = listed.text + str(found) + api.admin.get(f"{project.path}/cards").text
    assert not any(secret in told for secret in (SERIES_UID, PATIENT_ID, "Private"))


def test_a_growing_series_locks_its_frames_before_its_sequence_as_a_save_does(api, project):
    for z in (2, 4):
        upload(project, f"ct/{z}", dicom_slice((0, 0, z)))
    engine, locks = api.context.database.engine, []

    def note(_connection, statement, *_):
        if getattr(statement, "is_update", False):
            locks.append(statement.table.name)
        elif getattr(statement, "is_select", False):
            locks.extend(
                str(statement.compile(dialect=postgresql.dialect())).split("FOR NO KEY UPDATE OF ")[1:]
            )

    event.listen(engine, "before_execute", note)
    try:
        upload(project, "ct/0", dicom_slice((0, 0, 0)))
    finally:
        event.remove(engine, "before_execute", note)
    assert locks.index("images") < locks.index("sequences")


def test_the_trash_holds_a_sequence_as_one(api, project):
    images = upload(project, "a.tif", stack(3))
    ids, trash = [image["id"] for image in images], f"{project.path}/trash"

    def delete_all():
        ok(api.admin.post(f"{project.path}/images/bulk", json={"action": "delete", "filter": {}}))
        refused(api.admin.get(f"/api/sequences/{images[0]['sequence_id']}"), 404)

    ok(api.admin.delete(f"/api/images/{ids[1]}"))
    delete_all()
    held = ok(api.admin.get(trash))
    assert [(each["name"], each["frames"]) for each in held["images"]] == [
        ("a.tif/000001.png", 1),
        ("a.tif", 2),
    ]
    assert ok(api.admin.post(f"{trash}/restore", json={"image_ids": [ids[2]]}))["images"] == 2
    assert sequence_of(api, images[0])["frames"]["positions"] == [0, 2]

    again = upload(project, "a.tif", stack(3))[1]["id"]
    ok(api.admin.post(f"{trash}/restore", json={"everything": True}))
    assert sequence_of(api, images[0])["frames"]["image_ids"] == [ids[0], again, ids[2]]

    delete_all()
    assert ok(api.admin.post(f"{trash}/erase", json={"image_ids": [ids[0]]}))["images"] == 3
    with api.context.database.read() as session:
        assert session.scalars(select(Sequence).filter_by(project_id=project.id)).all() == []


def test_of_two_copies_of_a_frame_that_are_restored_together_the_newer_takes_its_place(api, project):
    for _ in range(2):
        images = upload(project, "a.tif", stack(3))
        ok(api.admin.delete(f"/api/images/{images[1]['id']}"))
    ok(api.admin.post(f"{project.path}/trash/restore", json={"everything": True}))
    assert sequence_of(api, images[0])["frames"]["image_ids"] == [image["id"] for image in images]
