"""Frames that belong together, from their arrival to their erasing."""

from tests.support.api import ok
from tests.support.labels import MASKED
from tests.support.media import video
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
