import os
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from fewmask import AnnotatedObject, ApiError, Client, ClientError, JobFailed, demo
from fewmask.client import project as project_module
from fewmask.client import uploads
from fewmask_ml import masks
from tests.support.pictures import blob, encoded


def test_labels_are_saved_and_a_stale_save_brings_the_current_ones(client, name):
    project = client.create_project(name, ["polyp"])
    tool = project.add_class("tool", "#00ff00")
    pixels, mask = blob(0)
    (image,) = project.add_image(encoded(pixels), "x/a.png")
    assert np.array_equal(Image.open(BytesIO(client.view(image.id))), pixels)
    drawn = AnnotatedObject(id="1", class_id=tool.id, mask=masks.encode(mask))
    assert client.save_annotation(image.id, [drawn], revision=0, complete=True).revision == 1
    assert np.array_equal(masks.decode(client.annotation(image.id).objects[0].mask), mask)
    with pytest.raises(ApiError) as stale:
        client.save_annotation(image.id, [], revision=0)
    assert (stale.value.status, stale.value.body["current"]["revision"]) == (409, 1)
    assert [item.name for item in project.classes()] == ["polyp", "tool"]
    assert [item.id for item in project.images(state="complete")] == [image.id]
    project.delete()
    assert name not in [item.name for item in client.projects()]


def test_a_deep_images_values_and_window(client, name, tmp_path):
    project, values = client.create_project(name), np.arange(6000, dtype=np.uint16).reshape(60, 100)
    Image.fromarray(values).save(tmp_path / "deep.png")
    (image,) = project.add_image(tmp_path / "deep.png")
    assert np.array_equal(client.values(image.id), [values])
    project.set_window([(0, 255)])
    assert project.window().channels[0].high == 255
    assert np.array_equal(Image.open(BytesIO(client.view(image.id))), values.clip(0, 255))
    project.set_window(None)
    assert project.window() is None


def test_batches_and_pages_lose_no_image(client, name, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "_BATCH_FILES", 2)
    monkeypatch.setattr(project_module, "_PAGE_SIZE", 3)
    (tmp_path / "truth").mkdir()
    for seed in range(6):
        pixels, mask = blob(seed)
        Image.fromarray(pixels).save(tmp_path / f"{seed}.png")
        Image.fromarray(mask).save(tmp_path / f"truth/{seed}.png")
    (tmp_path / os.fsdecode(b"caf\xe9.png")).write_bytes(encoded(blob(9)[0]))
    project, seen = client.project(name, create=True), []
    report = project.import_files(
        tmp_path, tmp_path / "truth", weak="box", on_progress=lambda *now: seen.append(now)
    )
    assert (report.images_added, report.images_labelled, report.left_out) == (7, 6, [])
    images = {image.name: image.weak_count for image in project.images()}
    assert images == {**{f"{seed}.png": 1 for seed in range(6)}, "caf%e9.png": 0}
    assert seen[-1] == (1, "Done")


def test_failures_are_exceptions_that_name_the_cause(client, live_server, name, tmp_path):
    project = client.create_project(name)
    with pytest.raises(ClientError, match="holds no files"):
        project.import_files(tmp_path)
    (tmp_path / "a.png").write_bytes(b"not an image")
    with pytest.raises(ClientError, match="background cannot be 70000"):
        project.import_files(tmp_path, background=70_000)
    with pytest.raises(JobFailed):
        project.import_files(tmp_path)
    with pytest.raises(ApiError, match="box"):
        client.predict(encoded(blob(0)[0]), boxes=np.array([[500, 500, 600, 600]]))
    with Client(live_server.url, "wrong") as stranger, pytest.raises(ApiError) as refusal:
        stranger.projects()
    assert refusal.value.status == 401
    with pytest.raises(ClientError, match="not a server's address"):
        Client("localhost:8000", "token")


def test_the_demo_is_partly_labelled_and_made_once(client, monkeypatch):
    for constant, count in {"IMAGES": 4, "MASKED": 1, "BOXED": 2}.items():
        monkeypatch.setattr(demo, constant, count)
    for _ in range(2):
        demo.fill_demo(client)
    counts = client.project(demo.PROJECT).info().counts
    assert (counts.images, counts.masked, counts.weak, counts.unlabelled) == (4, 1, 2, 1)
