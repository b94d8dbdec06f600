"""Carrying objects on, and accepting frames. A stand-in follows squares by shade, so masks are exact."""

import threading
from io import BytesIO

import numpy as np
import pytest
import tifffile

from benchmarks.processes import wait_until
from fewmask import Client
from fewmask_ml import masks
from fewmask_ml.following import Propagator
from fewmask_ml.inference import Prediction
from fewmask_server.following.loading import LoadedPropagator
from fewmask_server.jobs import leases
from fewmask_server.jobs import service as jobs
from fewmask_server.learning.scheduling import somebody_watches
from fewmask_server.predictions.weights import in_background
from tests.support.api import ok, refused
from tests.support.labels import suggest
from tests.support.pictures import rectangle

COUNT = 8


def upper(position):
    return 4 * position, 4, 4 * position + 20, 24


def lower(position):
    return 60 - 4 * position, 36, 80 - 4 * position, 56


def outlined(name, box, class_id=1, **fields):
    return {"id": name, "class_id": class_id, "mask": rectangle(*box), **fields}


class ByShade(Propagator):
    def __init__(self):
        self.asked, self.before_frame = [], lambda: None

    def advance(self, picture, trails):
        self.before_frame()
        answers = []
        for trail in trails:
            self.asked.append((trail.start.mask.window, trail.goal and trail.goal.mask.window))
            start = trail.start.mask
            trail.memory = [trail.start.picture.load()[start.y + 1, start.x + 1, 0]]
            found = masks.Patch(0, 0, picture.load()[..., 0] == trail.memory[0]).trimmed()
            answers.append(Prediction(found, 0.9, None) if found.pixels.size else "gone")
        return answers


@pytest.fixture
def model(monkeypatch):
    stand_in = ByShade()
    monkeypatch.setattr(LoadedPropagator, "get", lambda self: in_background(lambda: stand_in, "stand-in"))
    return stand_in


class Clip:
    """The lower square is missing from position 5 on."""

    def __init__(self, project):
        pages, file = np.zeros((COUNT, 64, 96, 3), np.uint8), BytesIO()
        for position, page in enumerate(pages):
            for (x0, y0, x1, y1), shade in ((upper(position), 200), (lower(position), 100 * (position < 5))):
                page[y0:y1, x0:x1] = shade
        tifffile.imwrite(file, pages, photometric="rgb")
        upload = project.api.admin.post(f"{project.path}/images", files={"file": ("a.tif", file.getvalue())})
        self.ids = [image["id"] for image in ok(upload)["images"]]
        self.id, self.person = upload.json()["images"][0]["sequence_id"], project.member("annotator")

    def save(self, position, *objects, **fields):
        return ok(self.person.save(self.ids[position], list(objects), **fields))

    def objects(self, position):
        return self.person.annotation(self.ids[position])["objects"]

    def suggested(self):
        """The boxes of each frame's suggestions."""
        return [
            [masks.bounding_box(each["mask"]) for each in self.objects(at) if each["state"] == "suggested"]
            for at in range(COUNT)
        ]

    def start(self, position, **request):
        return self.person.post(f"/api/images/{self.ids[position]}/propagate", json=request)

    def finished(self, job_id):
        def read():
            return ok(self.person.get(f"/api/jobs/{job_id}"))

        wait_until(lambda: read()["finished_at"], 60, "the job")
        return read()

    def carry(self, position, **request):
        reply = self.start(position, **request)
        assert reply.status_code == 202, reply.text
        job = self.finished(reply.json()["id"])
        assert job["state"] == "succeeded", job
        return job["result"]

    def accept(self, **request):
        return self.person.post(f"/api/sequences/{self.id}/accept", json=request)


@pytest.fixture
def clip(project, model):
    return Clip(project)


def test_objects_are_carried_both_ways_and_say_where_they_stopped(project, clip):
    objects = (
        outlined("a", upper(2)),
        outlined("b", lower(2), 2),
        {"id": "c", "class_id": 1, "box": [0, 0, 3, 3]},
    )
    clip.save(2, *objects)
    result = clip.carry(2, direction="both")

    expected = [[upper(at), lower(at)][: 2 if at < 5 else 1] if at != 2 else [] for at in range(COUNT)]
    assert clip.suggested() == expected
    assert {(s["object"], s["direction"], s["reason"], s["position"]) for s in result.pop("stops")} == {
        ("a", "forward", "end", 7),
        ("b", "forward", "gone", 5),
        ("a", "backward", "end", 0),
        ("b", "backward", "end", 0),
    }
    assert result == {"first": 0, "last": 7, "frames": 7, "masks": 11}

    # An editor that was open on the first frame knows no tracks, and neither clashes nor loses them.
    clip.save(2, *objects, revision=1)
    tracks = [(each["track"], each["class_id"]) for each in clip.objects(2)[:2]]
    assert [(each["track"], each["class_id"]) for each in clip.objects(4)] == tracks
    assert clip.person.annotation(clip.ids[4])["revision"] == 0
    suggest(project, clip.ids[4], found=[])
    assert clip.suggested() == expected


def test_a_persons_work_is_neither_replaced_nor_doubled(clip):
    clip.save(0, outlined("a", upper(0), track="t"))
    clip.save(1, {"id": "box", "class_id": 1, "box": upper(1)})
    clip.save(2, {"id": "click", "class_id": 1, "points": [[15, 10, 1]]})
    clip.save(3, outlined("corrected", (12, 4, 20, 12), track="t", state="suggested", origin="corrected"))
    clip.save(4, complete=True)
    clip.save(5, outlined("untracked", upper(5)))
    clip.save(6, outlined("locked", upper(6), track="t", state="suggested", locked=True))
    clip.save(7, outlined("other", lower(7)), outlined("found", upper(7), state="suggested", model="auto-1"))
    before = [clip.person.annotation(each) for each in clip.ids]

    assert clip.carry(0)["masks"] == 1
    assert [clip.person.annotation(each) for each in clip.ids[:7]] == before[:7]
    carried, other = clip.objects(7)
    assert (carried["track"], other) == ("t", before[7]["objects"][0])


def test_an_object_is_looked_for_on_a_few_more_frames(clip, model, monkeypatch):
    clip.save(0, outlined("a", upper(0)))
    hidden, advance = iter([True, True, False, True, True, True]), model.advance
    monkeypatch.setattr(model, "advance", lambda *asked: ["unsure"] if next(hidden) else advance(*asked))
    (stop,) = clip.carry(0)["stops"]
    assert (stop["reason"], stop["position"], stop["image_id"]) == ("unsure", 4, clip.ids[4])
    assert clip.suggested() == [[], [], [], [upper(3)], [], [], [], []]


def test_a_save_while_the_model_looks_wins(clip, model):
    clip.save(6, outlined("a", upper(6)))
    model.before_frame = lambda: clip.save(7, outlined("mine", upper(7)))
    assert clip.carry(6)["masks"] == 0
    assert [each["id"] for each in clip.objects(7)] == ["mine"]


def test_a_save_keeps_what_was_carried_to_its_frame_unseen(clip):
    clip.save(0, outlined("a", upper(0)), outlined("b", lower(0), 2))
    clip.carry(0)
    work = outlined("mine", upper(1))
    for _ in range(2):
        assert clip.save(1, work, seen=[], revision=0, save_id="once")["revision"] == 1
    clip.save(2, seen=[clip.objects(2)[0]["id"]])
    clip.save(3, seen=[], complete=True)
    clip.save(4, seen=[], regions=[[0, 30, 96, 64]])
    clip.save(5)
    assert clip.suggested()[1:6] == [[lower(1)], [lower(2)], [], [upper(4)], []]


@pytest.mark.parametrize("track", ["t", None])
def test_between_two_confirmed_frames_both_count(clip, model, track):
    clip.save(0, outlined("a", upper(0), track=track))
    clip.save(5, outlined("b", upper(5), track=track))
    clip.carry(0)
    assert model.asked[:4] == [(upper(0), upper(5))] * 4
    assert model.asked[-2:] == [(upper(5), None)] * 2


def test_a_correction_replaces_what_was_carried_beyond_it(clip):
    clip.save(0, outlined("a", upper(0), track="t"))
    clip.carry(0)
    first_id = clip.objects(3)[0]["id"]
    clip.save(2, outlined("b", lower(2), track="t", origin="corrected"))
    clip.carry(2)
    assert clip.suggested() == [[], [upper(1)], [], [lower(3)], [lower(4)], [], [], []]
    assert clip.objects(3)[0]["id"] == first_id

    # What was carried from the other side is not this run's to clear.
    clip.save(7, outlined("c", upper(7), track="t"))
    clip.carry(7, direction="backward")
    clip.carry(2)
    assert clip.suggested()[3:] == [[lower(3)], [lower(4)], [upper(5)], [upper(6)], []]


def test_a_cancelled_job_keeps_what_it_made_and_holds_up_no_other(project, clip, model):
    clip.save(0, outlined("a", upper(0)), outlined("b", lower(0)))
    reached, go_on = threading.Event(), threading.Event()

    def wait_at_the_third():
        if len(model.asked) == 2 and not reached.is_set():
            reached.set()
            go_on.wait(60)

    model.before_frame = wait_at_the_third
    job_id = ok(clip.start(0, objects=["a"]))["id"]
    assert reached.wait(60)
    with project.api.context.database.read() as session:
        assert somebody_watches(session)
    assert ok(clip.person.get(f"/api/jobs/{job_id}"))["result"]["last"] == 2
    assert clip.carry(0, objects=["b"])["masks"] == 4
    refused(project.member("annotator").post(f"/api/jobs/{job_id}/cancel"), 403)
    ok(clip.person.post(f"/api/jobs/{job_id}/cancel"))
    go_on.set()

    job = clip.finished(job_id)
    with project.api.context.database.read() as session:
        assert not somebody_watches(session)
    assert (job["state"], job["result"]["frames"]) == ("cancelled", 2)
    assert [upper(at) in boxes for at, boxes in enumerate(clip.suggested())] == [False, True, True] + [
        False
    ] * 5


def test_a_job_left_by_another_process_is_taken_up_and_no_worker_hears_of_it(project, clip):
    clip.save(6, outlined("a", upper(6)))
    params = {"sequence_id": clip.id, "image_id": clip.ids[6], "position": 6, "direction": "forward"}
    with project.api.context.database.write() as session:
        job = jobs.submit(session, "propagate", project.id, None, params | {"tracks": {"a": "t"}})
        assert leases.waiting(session) == []
    assert clip.finished(job.id)["result"]["masks"] == 1


def test_what_cannot_be_carried_is_refused(project, clip):
    assert "no mask" in refused(clip.start(0), 409)
    clip.save(0, outlined("a", upper(0)), {"id": "b", "class_id": 1, "box": lower(0)})
    assert "'b'" in refused(clip.start(0, objects=["a", "b"]), 422)
    refused(clip.start(0, direction="sideways"), 422)
    refused(clip.accept(first=3, last=2), 422)
    loose = f"/api/images/{project.add_images(1)[0]}/propagate"
    assert "no frame of a sequence" in refused(clip.person.post(loose, json={}), 409)


def test_accepting_a_range_makes_revisions(clip):
    clip.save(0, outlined("a", upper(0), track="a"), outlined("b", lower(0), track="b"))
    clip.carry(0)
    clip.save(2, outlined("mine", upper(1), track="a", state="suggested", origin="corrected"))
    clip.save(3, *clip.objects(3), complete=True)

    accepted = ok(clip.accept(first=1, last=4, tracks=["a"]))
    assert accepted == {"masks": 3, "revisions": {str(clip.ids[at]): n for at, n in ((1, 1), (2, 2), (4, 1))}}
    assert clip.suggested()[1:6] == [[lower(1)], [], [upper(3), lower(3)], [lower(4)], [upper(5)]]
    assert [clip.objects(at)[0]["origin"] for at in (1, 2)] == ["accepted", "corrected"]
    (entry,) = ok(clip.person.get(f"/api/images/{clip.ids[1]}/history"))
    assert (entry["user"], entry["object_count"], entry["restorable"]) == (clip.person.username, 1, True)
    refused(clip.person.save(clip.ids[1], [], revision=0), 409)
    assert ok(clip.accept(first=0, last=100))["masks"] == 5
    assert ok(clip.accept(first=0, last=100, on_finished=True))["masks"] == 2
    assert ok(clip.person.get(f"/api/images/{clip.ids[3]}"))["complete"]


def test_dismissing_a_range_leaves_other_tracks_and_peoples_work(clip):
    clip.save(0, outlined("a", upper(0), track="a"), outlined("b", lower(0), track="b"))
    clip.carry(0)
    clip.save(3, outlined("mine", upper(3), track="a", state="suggested", origin="corrected"))

    request = {"first": 2, "last": 7, "tracks": ["a"]}
    assert ok(clip.person.post(f"/api/sequences/{clip.id}/dismiss", json=request)) == {"masks": 5}
    assert clip.suggested()[1:] == [[upper(1), lower(1)], [lower(2)], [upper(3)], [lower(4)], [], [], []]
    assert ok(clip.person.get(f"/api/images/{clip.ids[2]}"))["revision"] == 0


def test_the_python_client_takes_a_clip_from_one_mask_to_finished_and_back(clip, monkeypatch):
    clip.save(0, outlined("a", upper(0), track="a"))
    http = clip.person.http
    with Client("http://localhost", clip.person.token) as client, monkeypatch.context() as patch:
        patch.setitem(http.headers, "Authorization", f"Bearer {clip.person.token}")
        patch.setattr(client.connection, "_http", http)
        assert client.propagate(clip.ids[0]).masks == 7
        assert client.dismiss_frames(clip.id, 6, 7, ["other"]).masks == 0
        assert client.dismiss_frames(clip.id, 6, 7).masks == 2
        assert client.accept_frames(clip.id, 0, 4).masks == 4
        assert client.sequence(clip.id).frames.states == ["confirmed"] * 5 + ["suggested", "empty", "empty"]
        assert all(client.finish_sequence(clip.id).frames.complete)
        client.reopen_sequence(clip.id, clip.ids[:1])
        assert client.sequence(clip.id).frames.complete == [False] + [True] * 7
        client.reopen_sequence(clip.id)
        assert not any(client.sequence(clip.id).frames.complete)
