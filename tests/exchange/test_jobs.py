"""Uploads, reports, repeated jobs and cleaning up, on both databases."""

import os
import time
from datetime import timedelta

import numpy as np
import pytest

from fewmask_server.exchange import staging
from fewmask_server.exchange.formats.interface import Writer
from fewmask_server.exchange.importing import images, run
from fewmask_server.images import ingest
from fewmask_server.jobs import leases
from fewmask_server.jobs.running import JobStopped, RunningJob
from tests.exchange.desk import Desk, binary, block, coco, disc, photo, zipped
from tests.support.api import ok, refused, running_api
from tests.support.media import video

GOOD = {"good.jpg": photo()}


@pytest.fixture
def anywhere(api):
    return Desk(api)


def exchange_keys(desk):
    return list(desk.api.context.storage.keys(f"projects/{desk.project.id}/exchange"))


def test_bad_files_are_each_reported_and_stop_nothing(anywhere):
    photos = {
        "cut.jpg": photo()[:900],
        "empty.png": b"",
        "notes.docx": b"x",
        "small.jpg": photo(1),
        "bad\x7f.jpg": photo(2),
    }
    sets = {
        "good.png": binary(disc()),
        "small.png": binary(disc()[::2, ::2]),
        "lonely.png": binary(disc()),
        "cut.png": binary(disc()),
        "broken.json": '{"images": [{"id": 1',
        "deep.json": "[" * 100_000,
        "inner.json": '{"images": [{"id": 1, "file_name": "x"}], "annotations": [{"image_id": 1, "a": '
        + "[" * 5000
        + "]" * 5000
        + "}]}",
        "other.json": {"colour": "red"},
        "broken.xml": "<annotations><image",
        "readme.txt": "Some words.",
    }
    reasons = anywhere.bring(GOOD | photos, sets)["left_out"]
    expected = {
        "cut.jpg": "damaged",
        "empty.png": "not a readable",
        "notes.docx": "neither an image nor labels",
        "bad\ufffd.jpg": "unprintable",
        "set1/small.png": "48 x 32 pixels, but 'small.jpg' has 96 x 64",
        "set1/lonely.png": "No image has this file's name",
        "set1/cut.png": "'cut.jpg' was left out",
        "set1/broken.json": "malformed or cut short",
        "set1/deep.json": "nested too deeply",
        "set1/inner.json": "nested too deeply",
        "set1/other.json": "neither an image nor labels",
        "set1/broken.xml": "malformed or cut short",
        "set1/readme.txt": "not YOLO labels",
    }
    assert reasons.keys() == expected.keys()
    for file, words in expected.items():
        assert words in reasons[file], file
    assert np.array_equal(anywhere.flat("good.jpg"), disc())
    assert not anywhere.stored()["small.jpg"].image.complete


def test_a_bad_object_leaves_its_image_incomplete(desk):
    objects = [{"bbox": [1, 2, 3, 4]}, {"bbox": [500, 2, 3, 4]}, {"bbox": [1, 2, 3, 4], "category_id": 9}]
    reason = desk.bring(GOOD, {"c.json": coco(["good.jpg"], objects)})["left_out"]["set1/c.json"]
    assert "Annotation 2: The box" in reason and "Annotation 3: Its category, 9" in reason
    assert len(desk.objects("good.jpg")) == 1 and not desk.stored()["good.jpg"].image.complete


def test_the_whole_report_can_be_fetched(desk):
    path = desk.stage(GOOD | {f"{number}.doc": b"x" for number in range(1100)})
    refused(desk.admin.get(f"{path}/report"), 404)
    result = desk.finish(desk.admin.post(f"{path}/start", json={}))["result"]
    assert (len(result["left_out"]), result["left_out_count"]) == (100, 1100)
    assert len(ok(desk.admin.get(f"{path}/report"))["left_out"]) == 1100
    assert "already been started" in refused(desk.admin.post(f"{path}/start", json={}), 409)


def test_an_import_of_nothing_usable_fails_with_the_cause(desk):
    job = desk.attempt({}, {"a.png": binary(disc())})
    assert job["state"] == "failed" and "No image has this file's name" in job["error"]
    assert desk.classes() == {}


def test_a_persons_work_is_never_replaced(anywhere):
    anywhere.bring_all(GOOD, {"good.png": binary(disc())})
    anywhere.label("good.jpg", [{"mask": block(0, 0, 9, 9)}])
    report = anywhere.bring(GOOD, {"good.png": binary(disc())})
    assert "their work was kept" in report["left_out"]["set1/good.png"]
    assert np.array_equal(anywhere.flat("good.jpg"), block(0, 0, 9, 9))


@pytest.mark.parametrize("dying", ["import_labels", "finish"])
def test_a_job_that_dies_and_runs_again_adds_no_duplicates(anywhere, monkeypatch, dying):
    owner = run if dying == "import_labels" else staging.StagedImport
    real, calls = getattr(owner, dying), []

    def die_once(*arguments):
        calls.append(real(*arguments))
        if len(calls) == (2 if dying == "import_labels" else 1):
            raise RuntimeError("killed")
        return calls[-1]

    monkeypatch.setattr(owner, dying, die_once)
    monkeypatch.setattr(run, "BATCH", 2)
    monkeypatch.setattr(leases, "_PAUSE_PER_CRASH", timedelta(0))
    names = [str(number) for number in range(5)]
    job = anywhere.attempt(
        {f"{n}.jpg": photo(int(n)) for n in names}, {f"{n}.png": binary(disc()) for n in names}
    )
    assert (job["state"], job["attempt"]) == ("succeeded", 2)
    assert [(len(entry.objects), entry.image.revision) for entry in anywhere.stored().values()] == [
        (1, 1)
    ] * 5
    assert anywhere.classes() == {1: "object"}


def test_an_image_that_is_refused_leaves_no_files(desk):
    desk.bring_all(GOOD)
    before = set(desk.api.context.storage.keys("images"))
    assert desk.attempt({"good.jpg": photo(987)})["state"] == "failed"
    assert set(desk.api.context.storage.keys("images")) == before


def test_a_batch_sent_twice_counts_once(desk):
    path = desk.stage(GOOD)
    ok(desk.admin.post(f"{path}/files", files=[("files", ("good.jpg", GOOD["good.jpg"]))]))
    result = desk.finish(desk.admin.post(f"{path}/start", json={}))["result"]
    assert (result["images_added"], result["images_present"]) == (1, 0)


def test_malformed_uploads_are_refused(desk):
    path = desk.stage({})
    form = {"Content-Type": "multipart/form-data; boundary=b"}
    cut = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\nhalf a file'
    assert "not a form" in refused(desk.admin.post(f"{path}/files", content=b"x"), 422)
    assert "cut short" in refused(desk.admin.post(f"{path}/files", content=cut, headers=form), 422)
    assert "no files" in refused(desk.admin.post(f"{path}/start", json={}), 422)
    refused(desk.admin.post(f"{desk.path}/imports/{'0' * 32}/start", json={}), 404)


def test_an_export_with_nothing_to_hold_fails_with_the_cure(desk):
    desk.bring_all(GOOD, {"good.png": binary(disc())}, weak="box")
    job = desk.finish(desk.admin.post(f"{desk.path}/exports", json={"format": "masks"}))
    assert job["state"] == "failed" and "confirm some masks" in job["error"]
    refused(desk.admin.get(f"{desk.path}/exports/{job['id']}"), 409)


def test_uploads_go_with_their_job_and_old_files_are_swept(desk):
    desk.bring_all(GOOD, {"good.png": binary(disc())})
    assert [key.rpartition("/")[2] for key in exchange_keys(desk)] == ["report"]
    old_export = desk.finish(desk.admin.post(f"{desk.path}/exports", json={"format": "masks"}))
    abandoned, storage = desk.stage(GOOD), desk.api.context.storage
    long_ago = time.time() - staging.KEPT_FOR.total_seconds() - 60
    for key in exchange_keys(desk):
        os.utime(storage.local_path(key), (long_ago, long_ago))
    half_written = storage.local_path(f"{staging.export_key(desk.project.id, 0)}#1")
    half_written.touch()
    os.utime(half_written, (long_ago, long_ago))
    desk.export("coco")
    staging.sweep(storage, desk.project.id)
    assert not half_written.exists()
    assert len(exchange_keys(desk)) == 1
    assert "export again" in refused(desk.admin.get(f"{desk.path}/exports/{old_export['id']}"), 404)
    assert "expired" in refused(desk.admin.post(f"{abandoned}/start", json={}), 404)


def test_a_zip_is_read_and_an_export_written_on_s3(new_settings, s3_url):
    with running_api(new_settings("sqlite", storage_url=s3_url)) as api:
        desk = Desk(api)
        desk.bring_all({"set.zip": zipped({"images/a.jpg": photo(), "masks/a.png": binary(disc())})})
        assert desk.export("masks").keys() == {"images/a.png", "manifest.json"}
        assert np.array_equal(desk.flat("images/a.jpg"), disc())


def erase(desk, name):
    ok(desk.admin.delete(f"/api/images/{desk.stored()[name].image.id}"))
    ok(desk.admin.post(f"{desk.path}/trash/erase", json={"everything": True}))


def test_erasing_an_image_deletes_the_exports_that_hold_it(anywhere):
    anywhere.bring_all(GOOD, {"good.png": binary(disc())})
    anywhere.export("coco", images=True)
    erase(anywhere, "good.jpg")
    assert not [key for key in exchange_keys(anywhere) if "exports" in key]


def test_an_erased_image_is_in_no_report_upload_or_other_file(anywhere):
    desk = anywhere
    image = {"jane-roe.jpg": photo(77)}
    desk.bring_all(image)
    reported = desk.attempt(image, {"jane-roe.png": b"no mask"})
    failed = desk.attempt({"jane-roe.jpg": b"no picture"})
    cancelled = ok(desk.admin.post(f"{desk.stage(image)}/start", json={}))
    ok(desk.admin.post(f"/api/jobs/{cancelled['id']}/cancel"))
    never_started = desk.stage(image)
    assert "jane-roe" in str(reported["result"]) and "jane-roe" in failed["error"]

    erase(desk, "jane-roe.jpg")

    assert "erased" in refused(desk.admin.post(f"{never_started}/start", json={}), 404)
    assert "jane-roe" not in desk.admin.get(f"{desk.path}/jobs").text
    assert ok(desk.admin.get(f"/api/jobs/{reported['id']}"))["result"]["left_out_count"] == 1
    stored = [
        file.read_bytes()
        for file in desk.api.context.settings.data.rglob("*")
        if file.is_file() and "-shm" not in file.name
    ]
    assert not any(b"jane-roe" in content or photo(77) in content for content in stored)


def test_an_export_does_not_keep_an_image_that_is_erased_meanwhile(desk, monkeypatch):
    desk.bring_all(GOOD, {"good.png": binary(disc())})
    monkeypatch.setattr(Writer, "finish", lambda _: erase(desk, "good.jpg"))
    job = desk.finish(desk.admin.post(f"{desk.path}/exports", json={"format": "masks", "images": True}))
    assert job["state"] == "failed" and "erased" in job["error"]
    assert not [key for key in exchange_keys(desk) if "exports" in key]


def test_an_image_that_returns_under_another_name_is_pointed_out(anywhere):
    assert not anywhere.bring_all({"a.jpg": photo()})["notes"]
    (note,) = anywhere.bring_all({"images/c.jpg": photo(), "images/b.jpg": photo(1)})["notes"]
    assert "copies of another" in note and note.endswith(": 1.")


def undo(desk, job):
    return ok(desk.admin.post(f"{desk.path}/imports/{job['params']['id']}/undo"))


def test_imports_are_undone_but_for_what_people_have_worked_on(anywhere):
    desk, photos = anywhere, {f"{name}.jpg": photo(ord(name)) for name in "abc"}
    first = desk.attempt(photos, dict.fromkeys(["a.png", "b.png"], binary(disc())))
    second = desk.attempt(
        {"d.jpg": photo()} | photos, dict.fromkeys(["a.png", "c.png"], binary(block(0, 0, 5, 5)))
    )
    desk.label("b.jpg", [{"mask": block(1, 1, 9, 9)}])
    assert undo(desk, second) == {
        "images_removed": 1,
        "labels_reverted": 2,
        "images_kept": 0,
        "classes_removed": 0,
    }
    assert np.array_equal(desk.flat("a.jpg"), disc()) and not desk.stored()["c.jpg"].image.complete
    assert not any(undo(desk, second).values())
    assert undo(desk, first) == {
        "images_removed": 2,
        "labels_reverted": 0,
        "images_kept": 1,
        "classes_removed": 0,
    }
    assert list(desk.stored()) == ["b.jpg"] and np.array_equal(desk.flat("b.jpg"), block(1, 1, 9, 9))


def test_an_undone_import_leaves_its_class_ids_for_the_next_try(desk):
    assert undo(desk, desk.attempt(GOOD, {"good.png": binary(disc())}))["classes_removed"] == 1
    assert not desk.classes()
    desk.bring_all(GOOD, {"good.png": binary(disc())})
    assert desk.classes() == {1: "object"} and np.array_equal(desk.flat("good.jpg"), disc())


def test_a_cancelled_import_leaves_no_image_without_its_labels(desk, monkeypatch):
    monkeypatch.setattr(run, "BATCH", 2)
    real = run.in_batches

    def one_batch_then_cancel(*arguments):
        for batch in real(*arguments):
            yield batch
            ok(desk.admin.post(f"/api/jobs/{ok(desk.admin.get(f'{desk.path}/jobs'))[0]['id']}/cancel"))

    monkeypatch.setattr(run, "in_batches", one_batch_then_cancel)
    before = len(list(desk.api.context.storage.keys("images")))
    job = desk.attempt(
        {f"{n}.jpg": photo(700 + n) for n in range(5)}, {f"{n}.png": binary(disc()) for n in range(5)}
    )
    assert (job["state"], job["result"]["images_added"], job["result"]["images_labelled"]) == (
        "cancelled",
        2,
        2,
    )
    assert [len(entry.objects) for entry in desk.stored().values()] == [1, 1]
    assert len(list(desk.api.context.storage.keys("images"))) == before + 2
    assert [key.rpartition("/")[2] for key in exchange_keys(desk)] == ["report"]
    assert undo(desk, job)["images_removed"] == 2


def test_a_video_stops_between_frames(desk, monkeypatch, tmp_path):
    stored, real = [], ingest._store_view

    def report(self, *_):
        if stored:
            raise JobStopped

    monkeypatch.setattr(ingest, "_store_view", lambda *arguments: stored.append(1) or real(*arguments))
    monkeypatch.setattr(RunningJob, "report", report)
    before = set(desk.api.context.storage.keys("images"))
    video(tmp_path / "clip.mp4", 9)
    assert (
        desk.attempt({"clip.mp4": (tmp_path / "clip.mp4").read_bytes()}, frame_step=1)["state"] == "cancelled"
    )
    assert len(stored) == 1 and set(desk.api.context.storage.keys("images")) == before


def test_a_corrected_suggestion_is_a_persons_work(desk):
    desk = desk.another(["thing"])
    desk.bring_all(GOOD)
    desk.label("good.jpg", [{"mask": disc(), "state": "suggested", "origin": "corrected"}], complete=False)
    assert (
        "work was kept"
        in desk.bring(GOOD, {"good.png": binary(block(0, 0, 9, 9))})["left_out"]["set1/good.png"]
    )
    assert np.array_equal(desk.flat("good.jpg"), disc())


def test_a_failure_that_nobody_foresaw_stops_no_other_file(desk, monkeypatch):
    real = images.prepare
    monkeypatch.setattr(
        images, "prepare", lambda context, name, *rest: {"good.jpg": real}[name](context, name, *rest)
    )
    assert "KeyError" in desk.bring(GOOD | {"odd.jpg": photo(1)})["left_out"]["odd.jpg"]
    assert list(desk.stored()) == ["good.jpg"]
