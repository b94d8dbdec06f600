"""The gate and the real scoring, with stand-in models whose scores are known."""

from dataclasses import replace

import numpy as np
import pytest

from fewmask_ml import LabelledObject, Sample, masks
from fewmask_ml.evaluation.comparison import Contender
from fewmask_ml.evaluation.gate import judge
from fewmask_ml.inference import Prediction, Predictor
from fewmask_ml.masks import Patch
from tests.support.pictures import rectangle

GOOD, MOVED = 4, 30
TRUE_MASK = rectangle(4, GOOD, 54, GOOD + 20)
INVERTED = masks.encode(~masks.decode(TRUE_MASK))


class Painter(Predictor):
    """Covers a share of the 50 x 20 rectangle at `row`: one share for all images, or one each, in turn."""

    slots = ()

    def __init__(self, *shares, row=GOOD, always=None):
        self.shares, self.row, self.always, self.asked = shares, row, always, []

    def predict(self, picture, prompts=(), class_id=None):
        self.asked.append(picture.key)
        if self.always is not None:
            return [Prediction(self.always, 1.0, 1)]
        share = self.shares[int(picture.key[-2:]) % len(self.shares)]
        return [Prediction(Patch(4, self.row, np.ones((20, round(50 * share)), bool)), 1.0, 1)]


def samples(prefix, count, made_by=None, mask=TRUE_MASK):
    labelled = LabelledObject(1, mask=mask, made_by=made_by)
    return [Sample(f"{prefix}{n:02}", 96, 64, lambda: None, [labelled], True) for n in range(count)]


def keys(images):
    return [each.key for each in images]


OWN, HELD = samples("own", 8), samples("held", 6)
MOVED_MASK = rectangle(4, MOVED, 54, MOVED + 20)


def stock(painter):
    return Contender("sam", lambda: painter)


def trained(name, painter, seen=OWN, **fields):
    return Contender(name, lambda: painter, set(keys(seen)), len(seen), [1], **fields)


def new(painter, seen=OWN):
    return trained("new", painter, seen)


def went_live(painter, on=HELD, score=0.9, slot="box", **fields):
    return trained("prompt-1", painter, first_scores={slot: dict.fromkeys(keys(on), score)}, **fields)


@pytest.mark.parametrize("slot", ["box", "click", "automatic"])
@pytest.mark.parametrize(("share", "passed"), [(0.8, True), (0.7, True), (0.68, False)])
def test_a_candidate_must_be_no_worse_than_the_baseline(slot, share, passed):
    verdict = judge(new(Painter(share)), stock(Painter(0.7)), OWN + HELD, slot)
    assert verdict.passed == passed
    assert verdict.comparison.candidate == pytest.approx(dict.fromkeys(keys(HELD), share))
    assert verdict.comparison.baseline_mean == pytest.approx(0.7)


@pytest.mark.parametrize(
    ("held", "tried"),
    [
        (samples("held", 40), keys(samples("held", 12))),
        (HELD[:2], keys(HELD[:2] + OWN[:4])),
        ([], keys(OWN[:6])),
    ],
)
def test_the_sample_is_fixed_and_filled_up_with_training_images(held, tried):
    for given in (OWN + held, (OWN + held)[::-1]):
        assert list(judge(new(Painter(0.8)), stock(Painter(0.7)), given, "box").comparison.candidate) == tried


def test_a_held_out_image_that_the_baseline_saw_neither_counts_nor_makes_it_the_more_learned():
    baseline = trained("prompt-1", Painter(0.7), OWN[:7] + HELD[:3])
    verdict = judge(new(Painter(0.8)), baseline, OWN + HELD, "box")
    assert (verdict.passed, list(verdict.comparison.candidate)) == (True, keys(HELD[3:] + OWN[:3]))


def test_learning_a_few_images_by_heart_does_not_displace_a_model_that_learnt_more():
    uploaded = trained("prompt-1", Painter(0.8), samples("elsewhere", 50))
    assert not judge(new(Painter(1)), uploaded, OWN, "box").passed
    assert judge(new(Painter(1)), uploaded, OWN + HELD[:2], "box").passed


@pytest.mark.parametrize(
    ("shares", "baseline_saw", "passed"),
    [
        pytest.param((0.84, 0.82, 0.62, 0.84, 0.82, 0.8), OWN[:7], True, id="unlucky"),
        pytest.param((0.84, 0.82, 0.62, 0.84, 0.82, 0.8), OWN, False, id="with no more masks"),
        pytest.param((0.78, 0.78, 0.8, 0.78, 0.78, 0.78), OWN[:7], False, id="steadily worse"),
        pytest.param((0.84, 0.82, 0.1, 0.84, 0.82, 0.8), OWN[:7], False, id="far worse"),
    ],
)
def test_only_more_masks_excuse_a_loss_and_only_one_within_chance(shares, baseline_saw, passed):
    baseline = trained("prompt-1", Painter(0.8), baseline_saw)
    verdict = judge(new(Painter(*shares)), baseline, OWN + HELD, "box")
    assert verdict.comparison.lead < 0
    assert (verdict.passed, "within chance" in verdict.reason) == (passed, passed)


@pytest.mark.parametrize("slot", ["box", "automatic"])
def test_masks_accepted_from_the_baseline_do_not_keep_it_live(slot):
    # The baseline is wrong only where a person corrected it.
    held = samples("held", 30, made_by="prompt-1")[6:] + samples("held", 6, mask=MOVED_MASK)
    verdict = judge(new(Painter(0.9, row=MOVED)), trained("prompt-1", Painter(1)), OWN + held, slot)
    assert (verdict.passed, list(verdict.comparison.candidate)) == (True, keys(HELD))


@pytest.mark.parametrize(("share", "passed"), [(0.9, True), (0.6, False)])
def test_someone_who_accepts_all_of_stock_sams_masks_still_gets_a_model(share, passed):
    accepted = samples("own", 8, made_by="sam")
    assert judge(new(Painter(share)), stock(Painter(1)), accepted, "box").passed == passed


@pytest.mark.parametrize("count", [6, 40])
def test_inverted_masks_do_not_displace_a_good_model_however_many_they_are(count):
    spoiled, inverter = samples("bad", count, mask=INVERTED), Painter(always=masks.decode_patch(INVERTED))
    candidate, baseline = new(inverter, OWN + spoiled[:3]), trained("prompt-1", Painter(0.9))
    assert not judge(candidate, baseline, OWN + HELD + spoiled, "box").passed
    verdict = judge(candidate, baseline, spoiled, "box")
    assert (verdict.passed, "inverted" in verdict.reason) == (False, True)


@pytest.mark.parametrize("live_on", [HELD, OWN], ids=["held-out", "own"])
def test_a_candidate_that_learnt_spoiled_masks_is_held_back_though_it_wins_on_them(live_on):
    spoiled = [replace(each, objects=[LabelledObject(1, mask=MOVED_MASK)]) for each in OWN + HELD]
    given = spoiled if live_on is HELD else spoiled[:8]
    verdict = judge(new(Painter(0.7, row=MOVED)), went_live(Painter(0.9), live_on), given, "box")
    assert (verdict.passed, "spoiled" in verdict.reason) == (False, True)


def test_winning_on_newly_spoiled_images_does_not_make_up_for_losing_on_the_old_ones():
    given = OWN + HELD + samples("added", 30, mask=MOVED_MASK)
    assert not judge(new(Painter(0.9, row=MOVED)), went_live(Painter(0.9)), given, "box").passed


def test_mending_inverted_masks_displaces_the_model_that_learnt_them():
    baseline = went_live(Painter(always=masks.decode_patch(INVERTED)), score=1.0, surrounding_classes=[1])
    assert judge(new(Painter(0.8)), baseline, OWN + HELD, "box").passed


def test_a_class_added_to_old_images_is_no_sign_of_spoiling():
    tool = LabelledObject(2, mask=rectangle(60, 40, 80, 60))
    held = [replace(each, objects=[*each.objects, tool]) for each in HELD]
    assert judge(
        new(Painter(0.96)), went_live(Painter(0.9), slot="automatic"), OWN + held, "automatic"
    ).passed


@pytest.mark.parametrize("answer", [np.ones((0, 0), bool), np.ones((64, 96), bool)])
def test_an_empty_slot_goes_to_a_weak_model_but_not_to_one_that_finds_nothing_or_everything(answer):
    # Finding nothing is right on the empty ones, which must not get it in.
    given = OWN + HELD[:2] + [replace(each, objects=[]) for each in HELD[2:]]
    verdict = judge(new(Painter(always=Patch(0, 0, answer))), None, given, "automatic")
    assert (verdict.passed, "Train for longer" in verdict.reason) == (False, True)
    assert judge(new(Painter(0.6, 0.1, 0.1)), None, given, "automatic").passed


def test_a_baseline_is_asked_once_until_the_masks_change():
    baseline = stock(painter := Painter(0.7))
    for share in (0.6, 0.8):
        judge(new(Painter(share)), baseline, OWN + HELD, "box")
    assert painter.asked == keys(HELD)
    judge(new(Painter(0.8)), baseline, OWN + samples("held", 1, mask=MOVED_MASK) + HELD[1:], "box")
    assert painter.asked == [*keys(HELD), "held00"]
