import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from transformers import Sam2Model

from fewmask_ml import LabelledObject, Picture, Point, Pool, Prompt, Sample, TrainOptions, masks, train
from fewmask_ml.errors import CannotTrain, InvalidPrompt, WeightsMissing
from fewmask_ml.evaluation.slots import score_image
from fewmask_ml.inference import Prediction, load_predictor, load_stock_sam
from fewmask_ml.masks import Patch
from fewmask_ml.methods.prompt.examples import Examples
from fewmask_ml.methods.prompt.framing import Framing
from fewmask_ml.methods.prompt.predictor import PromptPredictor
from fewmask_ml.models.prompt import Answer
from fewmask_ml.models.sam import build_sam, encode_image, load_stock_weights
from fewmask_ml.weights import SAM_REPOSITORY, fetch_weights


def scene(seed):
    """A red disc of class 3 and a blue one of class 7, on noise."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(90, 130, (200, 301, 3), np.uint8)
    objects = []
    for class_id, x, colour in ((3, 70, (220, 60, 50)), (7, 220, (50, 70, 220))):
        mask = cv2.circle(
            np.zeros((200, 301), np.uint8), (x, int(rng.integers(60, 140))), 35 + seed % 9, 1, -1
        )
        pixels[mask > 0] = colour
        objects.append(LabelledObject(class_id, mask=masks.encode(mask > 0)))
    return Sample(f"scene-{seed}", 301, 200, lambda: pixels, objects, complete=True)


UNSEEN = scene(50)
PICTURE = Picture.of_sample(UNSEEN)
RED, BLUE = (masks.decode_patch(each.mask) for each in UNSEEN.objects)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    samples = [scene(seed) for seed in range(5)]
    empty = LabelledObject(3, mask=masks.encode(np.zeros((200, 301), bool)))
    samples.append(Sample("empty", 301, 200, samples[0].load, [empty]))
    (saved,) = train(
        "prompt", Pool(samples, [3, 7]), tmp_path_factory.mktemp("prompt"), TrainOptions(steps=16)
    )
    return saved


@pytest.fixture(scope="module")
def tuned(folder):
    return load_predictor(folder, compiled=False)


@pytest.fixture(scope="module")
def stock():
    return load_stock_sam()


@pytest.fixture(scope="module", params=["stock", "tuned"])
def predictor(request):
    return request.getfixturevalue(request.param)


def test_boxes_are_answered_in_order(predictor):
    blue, red = predictor.predict(PICTURE, [Prompt(BLUE.window), Prompt(RED.window)])
    assert masks.iou(blue.mask, BLUE) > 0.9
    assert masks.iou(red.mask, RED) > 0.9


def test_one_click_brings_the_object(predictor):
    (answer,) = predictor.predict(PICTURE, [Prompt(points=[masks.interior_point(RED)])])
    assert masks.iou(answer.mask, RED) > 0.85


def test_a_correction_reaches_outside_the_first_window(predictor):
    click = masks.interior_point(BLUE)
    (answer,) = predictor.predict(PICTURE, [Prompt(RED.window, [click])])
    assert answer.mask.covers(click)
    assert answer.mask.covers(masks.interior_point(RED))


def test_a_painted_mask_changes_only_where_it_is_clicked(predictor):
    stray, kept = Patch(140, 10, np.ones((12, 12), bool)), Patch(280, 180, np.eye(9, dtype=bool))
    painted = masks.union([RED, stray, kept])
    (answer,) = predictor.predict(PICTURE, [Prompt(points=[Point(146, 16, False)], mask=painted)])
    assert not answer.mask.covers(Point(146, 16))
    for untouched in (RED, kept):
        assert np.array_equal(answer.mask.crop(untouched.window), untouched.pixels)


@pytest.mark.parametrize("prompts", [[], [Prompt(points=[Point(5, 5, False)])]])
def test_what_cannot_be_answered_is_refused(predictor, prompts):
    with pytest.raises(InvalidPrompt):
        predictor.predict(PICTURE, prompts)


def test_the_tuned_model_names_the_class(tuned):
    prompts = [Prompt(RED.window), Prompt(BLUE.window)]
    assert [answer.class_id for answer in tuned.predict(PICTURE, prompts)] == [3, 7]
    assert [answer.class_id for answer in tuned.predict(PICTURE, prompts, class_id=9)] == [9, 9]


def haloed(seed):
    """A bright core in a faint ring. The ring belongs to the object, which nothing but the labels says."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:128, :128]
    distance = np.hypot(x - rng.uniform(55, 73), y - rng.uniform(55, 73)) / rng.uniform(30, 45)
    pixels = rng.integers(90, 130, (128, 128, 3), np.uint8)
    pixels[distance < 1] += 6
    pixels[distance < 0.75] = (230, 70, 60)
    objects = [LabelledObject(1, mask=masks.encode(distance < 1))]
    return Sample(f"haloed-{seed}", 128, 128, lambda: pixels, objects, complete=True)


def test_tuning_teaches_an_outline_that_stock_sam_gets_wrong(stock, tmp_path):
    pool = Pool([haloed(seed) for seed in range(6)], [1])
    (saved,) = train("prompt", pool, tmp_path, TrainOptions(steps=30, settings={"batch_size": 2}))
    taught = load_predictor(saved, compiled=False)
    for unseen in (haloed(50), haloed(51)):
        truth = masks.decode_patch(unseen.objects[0].mask)
        before, after = (
            masks.iou(each.predict(Picture.of_sample(unseen), [Prompt(truth.window)])[0].mask, truth)
            for each in (stock, taught)
        )
        assert before < 0.7
        assert after > 0.85


def test_the_cpu_runtime_agrees_with_pytorch_and_sends_nothing(folder, tuned, caplog):
    prompts = [
        Prompt(RED.window),
        Prompt(BLUE.window, [masks.interior_point(BLUE)], Patch(BLUE.x, BLUE.y, BLUE.pixels[:20])),
        Prompt(points=[masks.interior_point(RED)]),
    ]
    compiled = load_predictor(folder, compiled=True)
    for ours, reference in zip(
        compiled.predict(PICTURE, prompts), tuned.predict(PICTURE, prompts), strict=True
    ):
        assert masks.iou(ours.mask, reference.mask) > 0.98
    assert "eager PyTorch" not in caplog.text
    assert not [name for name, module in sys.modules.items() if "openvino_telemetry" in name and module]


def test_the_lean_encoder_equals_the_library():
    ours = build_sam(256)
    load_stock_weights(ours, fetch_weights(SAM_REPOSITORY))
    theirs = Sam2Model(ours.config).eval()
    theirs.load_state_dict(ours.state_dict())
    image = torch.randn(1, 3, 256, 256, generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        for lean, full in zip(encode_image(ours, image), theirs.get_image_embeddings(image), strict=True):
            torch.testing.assert_close(lean, full, atol=1e-3, rtol=1e-3)


def test_a_larger_backbone_is_named_in_its_saved_model(tmp_path):
    options = TrainOptions(steps=2, settings={"backbone": "sam2.1-small", "batch_size": 1})
    (saved,) = train("prompt", Pool([scene(0)], [3, 7]), tmp_path, options)
    (answer,) = load_predictor(saved, compiled=False).predict(PICTURE, [Prompt(RED.window)])
    assert masks.iou(answer.mask, RED) > 0.8
    assert (saved / "model.safetensors").stat().st_size > 140 << 20


def test_examples_keep_pixels_labels_and_prompts_together():
    examples = Examples(Pool([scene(0)], [3, 7]))
    rng = np.random.default_rng(0)
    for index in range(40):
        example = examples.draw(rng, clicked=index % 2 == 0)
        inside = example.labels[..., 0] == 255
        assert (example.pixels[inside].argmax(1) == [0, 2][example.channel]).all()
        for point in example.points or [Point(*np.reshape(example.box, (2, 2)).mean(0))]:
            assert inside[int(point.y), int(point.x)]


def test_a_hairline_in_a_huge_photo_is_seen_in_tiles():
    line = cv2.line(np.zeros((4000, 6000), np.uint8), (100, 100), (5900, 3900), 1, 4) > 0
    pixels = np.repeat(line[..., None], 3, 2).view(np.uint8) * np.uint8(255)
    sample = Sample("photo", 6000, 4000, lambda: pixels, [LabelledObject(1, mask=masks.encode(line))])
    examples = Examples(Pool([sample], [1]))
    assert examples.framing.most_span <= 2 * examples.framing.detail
    assert (examples.draw(np.random.default_rng(0), clicked=False).labels[..., 0] > 127).sum() > 200


@pytest.mark.parametrize(("detail", "pieces"), [(256, 1), (512, 2)])
def test_a_click_keeps_the_other_pieces_only_of_a_thin_object(detail, pieces):
    class Broken(torch.nn.Module):
        """Sees a line with a gap in any window."""

        def encode(self, pixels):
            return [pixels] * 4

        def decode(self, *_):
            logits = torch.full((1, 1, detail, detail), -5.0)
            logits[..., detail // 2 - 20 : detail // 2 + 20, :] = 5
            logits[..., detail * 3 // 4 : detail * 7 // 8] = -5
            return Answer(logits, torch.ones(1), torch.ones(1, 1))

    framing = Framing(detail=detail, click_span=128, most_span=1024)
    predictor = PromptPredictor(Broken(), framing, [1], compiled=False)
    (answer,) = predictor.predict(PICTURE, [Prompt(points=[Point(150, 100)])])
    assert len(masks.regions(answer.mask.pixels)) == pieces


def skyline(seed):
    """A sky of class 1 along the top, and a small sign of class 2."""
    sky, sign = np.zeros((2, 120, 160), bool)
    sky[: 25 + seed], sign[70:76, 70:76] = True, True
    pixels = np.repeat(np.linspace(255, 55, 120).astype(np.uint8), 160 * 3).reshape(120, 160, 3)
    objects = [LabelledObject(1, mask=masks.encode(sky)), LabelledObject(2, mask=masks.encode(sign))]
    return Sample(f"skyline-{seed}", 160, 120, lambda: pixels, objects, complete=True)


def test_a_small_class_is_shown_as_often_as_a_large_one_and_the_sky_stays_up():
    examples, rng = Examples(Pool([skyline(seed) for seed in range(5)], [1, 2])), np.random.default_rng(0)
    drawn = [examples.draw(rng, clicked=False) for _ in range(100)]
    signs = [each.pixels for each in drawn if each.channel == 1]
    assert 35 < len(signs) < 65
    assert all(pixels[64, 128, 0] > pixels[192, 128, 0] for pixels in signs)
    assert examples.masked_count == 10


def test_a_small_class_beside_a_large_one_is_scored():
    class Filling:
        def predict(self, picture, prompts, class_id):
            asked.add(class_id)
            return [Prediction(Patch(0, 0, np.ones((9, 9), bool)), 1.0, class_id)]

    asked = set()
    score_image(Filling(), skyline(0), "box")
    assert asked == {1, 2}


def test_training_with_no_masks_names_the_cure(tmp_path):
    weak = Sample("weak", 301, 200, UNSEEN.load, [LabelledObject(3, box=(1, 1, 50, 50))])
    with pytest.raises(CannotTrain, match="Confirm about five"):
        list(train("prompt", Pool([weak], [3]), tmp_path))


def test_a_weights_folder_without_sam_says_what_to_put_there(tmp_path, monkeypatch):
    with pytest.raises(WeightsMissing, match=f"{SAM_REPOSITORY}/model.safetensors"):
        load_stock_sam(tmp_path)
    monkeypatch.setenv("FEWMASK_WEIGHTS_DIR", str(tmp_path))
    with pytest.raises(WeightsMissing, match="The weights folder has no"):
        load_stock_sam()


def test_importing_the_library_imports_no_torch():
    check = "import sys, fewmask_ml; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False\n"
