"""/predict with stock SAM and a prompt model: the contract, bad input, and a full queue."""

import asyncio
import json
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor, as_completed
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.processes import wait_until
from fewmask_ml import masks
from fewmask_ml.inference import Picture, Prediction, Prompt
from fewmask_server.jobs.tables import JobRow
from fewmask_server.models.live import STOCK_MODEL
from fewmask_server.predictions import predictors, routes
from fewmask_server.predictions.ahead import Ahead
from fewmask_server.predictions.replies import Reply
from tests.support.api import ok, refused, running_api
from tests.support.pictures import blob, encoded, rectangle
from tests.worker.labelling import add_live_version, overlap, true_mask

BOX = list(masks.bounding_box(true_mask(0)))
CENTRE = [(BOX[0] + BOX[2]) / 2, (BOX[1] + BOX[3]) / 2]


@pytest.fixture(scope="module")
def api(new_settings):
    with running_api(new_settings("sqlite", prediction_queue=3)) as running:
        yield running


@pytest.fixture
def ask(api, project):
    (image_id,) = project.add_images(1)

    def send(**fields):
        data = {
            name: json.dumps(each) if isinstance(each, list | dict) else each for name, each in fields.items()
        }
        return api.admin.post("/predict", data={"image_id": image_id, **data})

    send.image_id = image_id
    return send


@pytest.fixture
def stock(api):
    return api.app.state.engine.predictors.get(STOCK_MODEL).result()


def test_stock_sam_gives_one_object_a_box_in_order(ask):
    boxes = [[-10.5, -3, 6.25, 5]] * 9 + [BOX]
    reply = ok(ask(boxes=boxes, **{"class": "tool"}))
    assert (reply["model"], reply["width"], reply["height"], len(reply["objects"])) == ("sam", 96, 64, 10)
    last = reply["objects"][-1]
    assert (last["class"], last["class_id"]) == ("tool", 2)
    assert last["box"] == list(masks.bounding_box(last["mask"]))
    assert overlap(last["mask"], true_mask(0)) > 0.85


def test_a_click_makes_one_object_and_a_negative_one_corrects_it(ask):
    (found,) = ok(ask(points=[[*CENTRE, 1]]))["objects"]
    assert overlap(found["mask"], true_mask(0)) > 0.85
    x, y = BOX[0] + 3, int(CENTRE[1])
    (corrected,) = ok(ask(points=[[*CENTRE, 1], [x, y, 0]], mask=found["mask"]))["objects"]
    assert masks.decode(found["mask"])[y, x]
    assert not masks.decode(corrected["mask"])[y, x]


def test_a_correction_stays_near_its_click_whatever_the_model_says(ask, stock, monkeypatch):
    everything = Prediction(masks.decode_patch(rectangle(0, 0, 96, 64)), 1.0, None)
    monkeypatch.setattr(stock, "predict", lambda *given: [everything])
    drawn = rectangle(4, 4, 30, 30)
    (found,) = ok(ask(points=[[32, 8, 1]], mask=drawn))["objects"]
    y, x = np.nonzero(masks.decode(drawn) ^ masks.decode(found["mask"]))
    assert 0 == np.hypot(x - 32, y - 8).min() < np.hypot(x - 32, y - 8).max() < 9


def test_an_uploaded_file_needs_no_project_and_gets_the_same_mask(api, ask):
    uploaded = api.admin.post(
        "/predict", files={"image": encoded(blob(0)[0])}, data={"boxes": json.dumps([BOX])}
    )
    (found,) = ok(uploaded)["objects"]
    assert (found["class"], found["mask"]) == (None, ok(ask(boxes=[BOX]))["objects"][0]["mask"])


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"boxes": [[200, 200, 300, 300]]}, 422, "wholly outside"),
        ({"boxes": [[5, 5, 5, 9]]}, 422, "no area"),
        ({"boxes": "[[NaN, 1, 5, 5]]"}, 422, "finite"),
        ({"boxes": [1, 2, 3, 4]}, 422, "[[x0, y0, x1, y1], ...]"),
        ({"boxes": "[" * 5000}, 422, "could not be read"),
        ({"boxes": [BOX] * 2001}, 413, "at most"),
        ({"box": [BOX]}, 422, "box"),
        ({"points": [[96, 5, 1]]}, 422, "outside"),
        ({"points": [[5, 5, 0]]}, 422, "positive point"),
        ({"points": [[5, 5, 1]], "boxes": [BOX, BOX]}, 422, "only one box"),
        ({"points": [[5, 5, 1]], "mask": rectangle(0, 0, 5, 5, 10, 10)}, 422, "size"),
        ({"points": [[5, 5, 1]], "mask": {"size": [64, 96], "counts": "~"}}, 422, "run-length"),
        ({"boxes": [BOX], "class": "zebra"}, 422, "polyp, tool"),
        ({"boxes": [BOX], "model": "pnl"}, 404, "no model 'pnl'"),
        ({"boxes": [BOX], "project": "elsewhere"}, 404, "no project"),
        ({"model": "sam"}, 422, "needs a prompt"),
        ({}, 409, "No automatic model"),
    ],
)
def test_bad_input_is_refused_with_its_cause(ask, fields, status, cause):
    assert cause in refused(ask(**fields), status)


def test_a_missing_or_broken_image_is_refused(api):
    data = {"boxes": json.dumps([BOX])}
    assert "exactly one" in refused(api.admin.post("/predict", data=data), 422)
    assert refused(api.admin.post("/predict", data=data, files={"image": encoded(blob(0)[0])[:200]}), 422)


def test_empty_fields_count_as_left_out_and_a_torn_form_is_refused(api, ask):
    assert "No automatic model" in refused(ask(boxes="", project="", **{"class": ""}), 409)
    for content in (b"--b\r\nno header\r\n\r\n", b"\xff" * 50, b"--b\r\n\r\nx\r\n--b--"):
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        assert 400 <= api.admin.post("/predict", content=content, headers=headers).status_code < 500


def test_outsiders_cannot_use_a_projects_images_or_models(api, project, ask):
    outsider, data = api.person(), {"boxes": json.dumps([BOX])}
    refused(outsider.post("/predict", data={**data, "image_id": ask.image_id}), 404)
    refused(outsider.post("/predict", data={**data, "project": project.name}, files={"image": b"x"}), 404)


def test_past_the_queues_length_predictions_are_refused_and_saves_go_through(api, ask, stock, monkeypatch):
    release, predict = threading.Event(), stock.predict
    monkeypatch.setattr(stock, "predict", lambda *given: release.wait(60) and predict(*given))
    with ThreadPoolExecutor(5) as pool:
        replies = as_completed([pool.submit(ask, boxes=[BOX]) for _ in range(5)])
        turned_away = [next(replies).result() for _ in range(2)]
        ok(api.admin.save(ask.image_id, [{"id": "a", "class_id": 1, "box": BOX}]))
        release.set()
        assert [each.result().status_code for each in replies] == [200] * 3
    assert [(each.status_code, each.headers["Retry-After"]) for each in turned_away] == [(429, "1")] * 2


@pytest.fixture
def filler(stock, monkeypatch):
    """Stock SAM fills the image instead, and notes each box and how many earlier masks are in memory."""
    asked, masks_held = [], weakref.WeakValueDictionary()

    def predict(picture, prompts, class_id):
        asked.extend((prompt.box[0], len(masks_held)) for prompt in prompts)
        time.sleep(0.002)
        masks_held[len(asked)] = pixels = np.ones((picture.height, picture.width), bool)
        return [Prediction(masks.Patch(0, 0, pixels), 1.0, None) for _ in prompts]

    monkeypatch.setattr(stock, "predict", predict)
    # Finishing would put a copy in each mask's place.
    monkeypatch.setattr("fewmask_server.predictions.service.finished", lambda mask, prompt: mask)
    return asked


@pytest.mark.parametrize("kind", ["json", "png"])
def test_a_request_holds_one_mask_at_a_time(ask, filler, kind):
    assert ask(boxes=[BOX] * 20, format=kind).status_code == 200
    assert (len(filler), max(held for _, held in filler)) == (20, 1)


def test_a_slow_prompt_does_not_queue_again_for_its_reply(ask, filler, monkeypatch):
    turns, take = [], Ahead.real_request
    monkeypatch.setattr("fewmask_server.predictions.engine._TURN_SECONDS", 0)
    # These masks overlap, and parting them takes turns of its own.
    monkeypatch.setattr("fewmask_server.predictions.replies.part_neighbours", lambda masks: ())
    monkeypatch.setattr(Ahead, "real_request", lambda *given: turns.append(len(filler)) or take(*given))
    ok(ask(boxes=[BOX] * 3))
    assert turns == [0, 1, 2]


def test_requests_take_turns_and_end_when_their_caller_leaves(api, filler, monkeypatch):
    monkeypatch.setattr("fewmask_server.predictions.engine._TURN_SECONDS", 0)
    engine, picture = api.app.state.engine, Picture.of_array(blob(0)[0])
    reply = Reply("sam", picture, {}, "json").write

    async def come_and_go():
        left = asyncio.Event()
        many = engine.predict(STOCK_MODEL, picture, [Prompt((1, 1, 9, 9))] * 2000, None, reply)
        long = asyncio.ensure_future(routes._while_connected(SimpleNamespace(receive=left.wait), many))
        while not filler:
            await asyncio.sleep(0.001)
        await engine.predict(STOCK_MODEL, picture, [Prompt((2, 2, 9, 9))], None, reply)
        left.set()
        assert (await long).status_code == 499
        for x in (3, 4):
            await engine.predict(STOCK_MODEL, picture, [Prompt((x, x, 9, 9))], None, reply)

    asyncio.run(come_and_go())
    order = [x for x, _ in filler]
    assert (order[0], order[-2:]) == (1, [3, 4])
    assert len(order) < 2000


def test_the_old_model_answers_while_a_new_one_loads_until_training_has_ended(
    api, project, ask, stock, monkeypatch
):
    loaded = threading.Event()
    ok(ask(boxes=[BOX]))
    monkeypatch.setattr(predictors.Predictors, "_load", lambda *given: loaded.wait(60) and stock)
    person = ok(api.admin.get("/api/auth/me"))["id"]
    with api.context.database.write() as session:
        job = JobRow(project_id=project.id, user_id=person, kind="train", lane="training", params={})
        job.state = "running"
        session.add(job)
        session.flush()
        add_live_version(session, project, ["box"], job_id=job.id)
    assert ok(ask(boxes=[BOX]))["model"] == "sam"

    with api.context.database.write() as session:
        session.get(JobRow, job.id).state = "succeeded"
    threading.Timer(0.3, loaded.set).start()
    assert ok(ask(boxes=[BOX]))["model"] == "prompt-1"


@pytest.mark.parametrize("view", [None, [max(BOX[0] - 3, 0), max(BOX[1] - 3, 0), BOX[2] + 3, BOX[3] + 3]])
def test_a_prepared_image_or_view_is_not_encoded_again(api, project, stock, monkeypatch, view):
    from fewmask_ml.inference import stock as module

    threads, encode = [], module.encode_image

    def noting_the_thread(*given):
        threads.append(threading.current_thread().name)
        return encode(*given)

    monkeypatch.setattr(module, "encode_image", noting_the_thread)
    (image_id,) = project.add_images(1, 0 if view else 77)
    part = {"view": json.dumps(view)} if view else {}
    ok(api.admin.post(f"/api/images/{image_id}/prepare", params=part))
    wait_until(lambda: threads, 60, "encoding to start")
    reply = ok(api.admin.post("/predict", data={"image_id": image_id, "boxes": json.dumps([BOX]), **part}))
    assert threads == ["encode ahead"]
    assert not view or overlap(reply["objects"][0]["mask"], true_mask(0)) > 0.85


def test_encoding_ahead_stands_still_during_a_real_request():
    ahead, started, go_on, finished = Ahead(), threading.Event(), threading.Event(), threading.Event()

    def prepare(pause):
        started.set()
        go_on.wait(30)
        pause()
        finished.set()

    ahead.add("next image", prepare)
    assert started.wait(30)
    with ahead.real_request("open image"):
        go_on.set()
        assert not finished.wait(0.2)
    assert finished.wait(30)
    ahead.close()


def test_without_weights_the_reply_says_what_to_do(new_settings, tmp_path):
    with running_api(new_settings("sqlite", weights_dir=tmp_path)) as api:
        project = api.project()
        form = {"image_id": project.add_images(1)[0], "boxes": json.dumps([BOX])}
        told = refused(project.member("annotator").post("/predict", data=form), 503)
        assert "person who runs this server" in told and "FEWMASK" not in told
        reply = api.admin.post("/predict", data=form)
        assert "FEWMASK_WEIGHTS_DIR" in refused(reply, 503)
        assert "Retry-After" not in reply.headers
        status = ok(api.admin.get("/api/weights"))
        assert (status["state"], "Drawing by hand works" in status["message"]) == ("missing", True)
