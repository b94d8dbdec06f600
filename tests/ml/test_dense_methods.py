"""The box-guided, PNL and automatic methods, from a pool to answers."""

import json
import shutil
from dataclasses import replace

import cv2
import numpy as np
import onnxruntime
import pytest
import torch
from safetensors.torch import load_file

from fewmask_ml import (
    LabelledObject,
    Picture,
    Point,
    Pool,
    Prompt,
    TrainOptions,
    load_predictor,
    masks,
    train,
)
from fewmask_ml.catalogue import resolve_settings
from fewmask_ml.dense.predictor import AutomaticPredictor
from fewmask_ml.dense.serving import restore
from fewmask_ml.dense.settings import Layout
from fewmask_ml.device import choose_device
from fewmask_ml.errors import CannotTrain, InvalidModel, InvalidPrompt
from fewmask_ml.loading import pool_of, sample_from_arrays
from fewmask_ml.methods.automatic import training as automatic
from fewmask_ml.models.encoders import Encoder
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.onnx_export import export_onnx
from fewmask_ml.saved import INFO_FILE, WEIGHTS_FILE, read_info
from fewmask_ml.training import loop
from fewmask_ml.training.run import Run
from tests.ml.scenes import BLUE, RED, SMALL, class_ious, disc_pool, discs

UNSEEN = discs(999)
PICTURE = Picture.of_sample(UNSEEN)
RED_DISC, BLUE_DISC = (masks.decode_patch(each.mask) for each in UNSEEN.objects)
FAST = {**SMALL, "decoder_rate": 0.01}


def trained(method, pool, folder, steps, progress=lambda _: None, settings=FAST, **options):
    (saved,) = train(method, pool, folder, TrainOptions(steps=steps, settings=settings, **options), progress)
    return saved


def same_weights(first, second):
    first, second = load_file(first / WEIGHTS_FILE), load_file(second / WEIGHTS_FILE)
    return all(torch.equal(first[name], second[name]) for name in first)


@pytest.fixture(scope="module")
def box_guided(tmp_path_factory):
    return trained("box-guided", disc_pool("box"), tmp_path_factory.mktemp("box"), 120)


@pytest.fixture(scope="module")
def pnl(tmp_path_factory):
    return trained("pnl", disc_pool("point"), tmp_path_factory.mktemp("pnl"), 35)


def test_box_guided_answers_each_box_with_one_encoding(box_guided, monkeypatch):
    predictor, forward, encodings = load_predictor(box_guided, compiled=False), Encoder.forward, []
    monkeypatch.setattr(Encoder, "forward", lambda *given: encodings.append(1) or forward(*given))
    blue, red = predictor.predict(PICTURE, [Prompt(BLUE_DISC.window), Prompt(RED_DISC.window)])
    (named,) = predictor.predict(PICTURE, [Prompt(RED_DISC.window)], BLUE)
    # Filling the box would score 0.79.
    assert min(masks.iou(blue.mask, BLUE_DISC), masks.iou(red.mask, RED_DISC)) > 0.84
    assert (blue.class_id, red.class_id, named.class_id) == (BLUE, RED, BLUE)
    assert masks.iou(named.mask, red.mask) == 1
    assert len(encodings) == 1


@pytest.mark.parametrize(
    "prompts", [[], [Prompt(points=[Point(5, 5)])], [Prompt((0, 0, 9, 9), [Point(5, 5)])]]
)
def test_box_guided_takes_boxes_only(box_guided, prompts):
    with pytest.raises(InvalidPrompt, match="boxes only"):
        load_predictor(box_guided, compiled=False).predict(PICTURE, prompts)


def test_pnl_finds_both_classes_with_no_prompt(pnl):
    assert min(class_ious(load_predictor(pnl, compiled=False), UNSEEN)) > 0.8
    assert read_info(pnl).training["kept"] == "second stage"


@pytest.mark.parametrize(("model", "prompts"), [("box_guided", [Prompt(RED_DISC.window)]), ("pnl", [])])
def test_the_compiled_model_gives_the_same_masks(model, prompts, request):
    folder = request.getfixturevalue(model)
    eager, compiled = (load_predictor(folder, each).predict(PICTURE, prompts) for each in (False, True))
    assert min(masks.iou(a.mask, b.mask) for a, b in zip(eager, compiled, strict=True)) > 0.97


def test_onnx_runtime_gives_the_same_masks(pnl, box_guided, tmp_path, monkeypatch):
    monkeypatch.setenv("FEWMASK_PRECISION", "float32")
    session = onnxruntime.InferenceSession(export_onnx(pnl, tmp_path / "model.onnx"))
    class_ids = json.loads(session.get_modelmeta().custom_metadata_map["class_ids"])
    exported = AutomaticPredictor(
        lambda image: session.run(["logits"], {"image": image.contiguous().numpy()})[0],
        Layout.of(read_info(pnl)),
        class_ids,
    )
    pairs = list(zip(exported.predict(PICTURE), load_predictor(pnl, False).predict(PICTURE), strict=True))
    assert [(a.class_id, b.class_id) for a, b in pairs] == [(RED, RED), (BLUE, BLUE)]
    assert min(masks.iou(a.mask, b.mask) for a, b in pairs) > 0.998
    with pytest.raises(InvalidModel, match="has no ONNX form"):
        export_onnx(box_guided, tmp_path / "other.onnx")


def test_the_automatic_model_learns_from_pseudo_masks_despite_spoiled_masks(box_guided, tmp_path):
    pool = disc_pool("box", masked=8)
    red, blue = pool.samples[0].objects
    spoiled = [
        LabelledObject(RED, mask=masks.encode(~masks.decode(red.mask))),
        LabelledObject(BLUE, mask=masks.encode(masks.decode(blue.mask) & False)),
    ]
    pool = replace(pool, samples=[replace(pool.samples[0], objects=spoiled), *pool.samples[1:]])
    run = Run(pool, TrainOptions(steps=50), choose_device(), lambda _: None, 0, float("inf"))
    settings = resolve_settings("automatic", "default", FAST)
    folder = automatic.train(run, settings, tmp_path, load_predictor(box_guided, compiled=False))
    assert read_info(folder).training["pseudo_masks"] == 12
    assert min(class_ious(load_predictor(folder, compiled=False), UNSEEN)) > 0.8


@pytest.mark.parametrize(("method", "weak"), [("box-guided", "box"), ("pnl", "point")])
def test_a_paper_preset_trains_and_repeats_from_its_seed(method, weak, tmp_path):
    settings, pool = {**SMALL, "batch_size": 2}, disc_pool(weak, 2, 2)
    first, again, other = (
        trained(method, pool, tmp_path / name, 2, settings=settings, preset="paper", seed=seed)
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert same_weights(first, again)
    assert not same_weights(first, other)


def test_pnl_resumes_in_its_second_stage_as_if_never_stopped(tmp_path, monkeypatch):
    pool, steps_seen = disc_pool("point", 2, 3), []
    whole = trained("pnl", pool, tmp_path / "whole", 4)
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(loop, "_REPORT_SECONDS", 0)

    def stop(progress):
        if "student" in progress.stage and progress.step == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained("pnl", pool, tmp_path / "cut", 4, stop, checkpoint_dir=tmp_path / "state")
    resumed = trained("pnl", pool, tmp_path / "cut", 4, steps_seen.append, checkpoint_dir=tmp_path / "state")
    assert [each.step for each in steps_seen if each.step] == [4]
    assert same_weights(whole, resumed)


def test_training_that_cannot_work_says_why(tmp_path):
    unfinished = Pool([replace(discs(0), complete=False)], [RED, BLUE])
    with pytest.raises(CannotTrain, match="marked complete"):
        trained("pnl", unfinished, tmp_path, 1)
    with pytest.raises(CannotTrain, match="commercial"):
        trained("pnl", disc_pool(), tmp_path, 1, settings={"encoder": "mit_b2"})


def by_colour(images):
    """A stand-in network: red and green are the two classes' logits, and blue marks contacts."""
    return ((images - 0.25) * 12).numpy()


def colour_predictor(**layout):
    return AutomaticPredictor(by_colour, Layout(encoder="convnext_atto", size=64, **layout), [RED, BLUE])


@pytest.fixture
def touching():
    """Two objects of one class that touch, the second overlapped by a stronger one of the other class."""
    pixels = np.zeros((64, 64, 3), np.uint8)
    pixels[10:30, 10:50, 0], pixels[10:30, 28:32, 2], pixels[20:40, 40:60, 1] = 200, 255, 255
    return Picture.of_array(pixels)


def test_touching_objects_come_apart_and_the_higher_score_takes_a_pixel(touching):
    found = colour_predictor(separate=True).predict(touching)
    assert [(each.class_id, each.mask.window, each.mask.pixels.sum()) for each in found] == [
        (RED, (10, 10, 30, 30), 400),
        (RED, (30, 10, 50, 30), 300),
        (BLUE, (40, 20, 60, 40), 400),
    ]


def test_a_click_gets_the_region_under_it_and_a_box_what_lies_inside(touching):
    predictor = colour_predictor(separate=True)
    prompts = [
        Prompt(points=[Point(55, 35)]),
        Prompt(points=[Point(2, 2)]),
        Prompt((0, 0, 45, 22)),
        Prompt((0, 0, 45, 22), [Point(12, 12, False)]),
    ]
    assert [(each.class_id, each.mask.window) for each in predictor.predict(touching, prompts)] == [
        (BLUE, (40, 20, 60, 40)),
        (None, (0, 0, 0, 0)),
        (RED, (10, 10, 45, 22)),
        (RED, (30, 10, 45, 22)),
    ]
    assert [each.class_id for each in predictor.predict(touching, class_id=BLUE)] == [BLUE]
    for prompts, class_id in (([Prompt(points=[Point(2, 2, False)])], None), ([], 99)):
        with pytest.raises(InvalidPrompt):
            predictor.predict(touching, prompts, class_id)


def test_tiles_join_into_one_unbroken_thin_object():
    pixels = np.zeros((700, 1000, 3), np.uint8)
    pixels[333:335, 5:990, 0] = pixels[20:690, 501:503, 0] = 128
    (found,) = colour_predictor(window=64).predict(Picture.of_array(pixels))
    assert masks.iou(found.mask, masks.Patch(0, 0, pixels[..., 0] > 0)) == 1


def test_pnl_keeps_its_first_teacher_when_wrong_points_spoil_the_second(tmp_path):
    misled = [
        replace(discs(seed), objects=[LabelledObject(RED, points=[Point(46, 5)])]) for seed in range(20, 24)
    ]
    pool = Pool(
        [*disc_pool().samples, *misled], [RED, BLUE], held_out=[discs(seed) for seed in range(40, 45)]
    )
    settings = {**FAST, "batch_size": 2, "mask_share": 0, "pvrmxp": False}
    assert read_info(trained("pnl", pool, tmp_path, 25, settings=settings)).training["kept"] == "first stage"


def scratches(seed):
    """Lines one pixel wide, which an answer at half the resolution cannot follow."""
    rng, mask = np.random.default_rng(seed), np.zeros((64, 64), np.uint8)
    for _ in range(3):
        cv2.line(mask, (0, int(rng.integers(64))), (63, int(rng.integers(64))), 1)
    return sample_from_arrays(rng.integers(0, 60, (64, 64, 3), np.uint8) + 190 * mask[..., None], mask)


def test_only_thin_objects_get_an_answer_for_each_pixel(pnl, tmp_path):
    pool = pool_of([scratches(seed) for seed in range(4)])
    folder = trained("automatic", pool, tmp_path, 2, settings={**FAST, "tiles": False})
    assert Layout.of(read_info(folder)).fine
    assert not Layout.of(read_info(pnl)).fine
    network = restore(Segmenter, folder, read_info(folder))
    assert network.decoder(network.encoder(torch.rand(1, 3, 64, 64))).shape[2:] == (64, 64)


def test_a_model_whose_settings_do_not_say_how_fine_it_is_answers_as_before(pnl, tmp_path):
    older, info = shutil.copytree(pnl, tmp_path / "older"), read_info(pnl)
    del info.settings["fine"]
    (older / INFO_FILE).write_text(info.model_dump_json())
    assert class_ious(load_predictor(older, False), UNSEEN) == class_ious(load_predictor(pnl, False), UNSEEN)
