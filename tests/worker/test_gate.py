"""The gate and the real scorer, with stand-in models whose IoU is known."""

from dataclasses import replace

import numpy as np
import pytest

from fewmask_ml.inference import Prediction, Predictor
from fewmask_ml.masks import Patch
from fewmask_ml.pool import LabelledObject, Sample
from fewmask_server.models.gate import Gate, Holder
from fewmask_server.models.pool import without_inverted
from fewmask_worker.scoring import NEW, Scorer
from tests.support.pictures import rectangle

GOOD, SPOILED = 0, 30


@pytest.fixture(scope="module")
def database_kind():
    return "sqlite"


class Painter(Predictor):
    """Covers the share `iou` of the 50 x 20 rectangle that starts at `row`."""

    def __init__(self, iou, row=GOOD):
        self.patch, self.calls = Patch(0, row, np.ones((20, round(50 * iou)), bool)), 0

    def predict(self, picture, prompts=(), class_id=None):
        self.calls += 1
        return [Prediction(self.patch, 1.0, 1)]


def samples(prefix, count, made_by=None, row=GOOD):
    labelled = LabelledObject(1, mask=rectangle(0, row, 50, row + 20), made_by=made_by)
    return [Sample(f"{prefix}{number}", 96, 64, lambda: None, [labelled], True) for number in range(count)]


OWN, HELD = samples("own", 5), samples("held", 5)
CHECKED = Holder("prompt-1", False, {each.key for each in OWN}, {}, labels=5, class_ids=[1])
UNCHECKED = Holder("prompt-1", True, {each.key for each in OWN + HELD}, {}, labels=5, class_ids=[1])


@pytest.fixture(scope="module")
def scorer_of(api):
    def make(models, seconds_left=float("inf")):
        with api.context.database.read() as session:
            scorer = Scorer(session, 1, {each.key: number for number, each in enumerate(OWN + HELD)})
        scorer.deadline = seconds_left
        scorer.predictors = {name: (lambda model=model: model) for name, model in models.items()}
        return scorer

    return make


@pytest.fixture
def judge(scorer_of):
    def run(new, *, holder=None, old=0.5, stock=0.7, held=HELD, own=OWN, slot="box", new_row=GOOD):
        scorer = scorer_of({NEW: Painter(new, new_row), "prompt-1": Painter(old), "sam": Painter(stock)})
        return Gate(held, own, scorer.compare, has_stock=True, labels=5).judge(slot, holder)[0]

    return run


@pytest.mark.parametrize(("new", "passed"), [(0.8, True), (0.7, True), (0.68, False)])
def test_a_first_version_must_be_no_worse_than_stock_sam(judge, new, passed):
    verdict = judge(new)
    assert (verdict.passed, verdict.basis, verdict.rival, verdict.images) == (passed, "held-out", "sam", 5)
    assert (verdict.iou, verdict.stock_iou) == pytest.approx((new, 0.7))


@pytest.mark.parametrize(("new", "passed"), [(0.92, True), (0.9, True), (0.88, False)])
def test_a_later_version_must_be_no_worse_than_the_holder(judge, new, passed):
    verdict = judge(new, holder=CHECKED, old=0.9)
    assert (verdict.passed, verdict.rival, verdict.rival_iou) == (passed, "prompt-1", pytest.approx(0.9))
    assert verdict.stock_iou == pytest.approx(0.7)


def test_images_that_the_holder_saw_do_not_count(judge):
    holder = replace(UNCHECKED, seen={each.key for each in HELD[:3]})
    assert "on 2 held-out images that neither saw" in judge(0.9, holder=holder).reason


def test_stock_sam_is_the_rival_where_an_unchecked_holder_saw_every_held_out_image(judge):
    verdict = judge(0.8, holder=UNCHECKED, old=1.0)
    assert (verdict.passed, verdict.rival) == (True, "sam")
    assert not judge(0.6, holder=UNCHECKED, old=0.1).passed


@pytest.mark.parametrize(
    ("new", "holder", "passed"),
    [
        (0.8, None, True),
        (0.7, None, False),
        (0.8, UNCHECKED, True),
        (0.6, UNCHECKED, False),
        (1, CHECKED, False),
    ],
)
def test_an_unchecked_version_replaces_only_stock_sam_or_its_like(judge, new, holder, passed):
    verdict = judge(new, holder=holder, held=[])
    assert (verdict.passed, verdict.basis) == (passed, "own masks")


def test_masks_accepted_from_the_holder_do_not_keep_it_live(judge):
    # Only on the two masks that a person corrected is the holder wrong.
    corrected = samples("held", 2, row=SPOILED)
    held = corrected + samples("held", 5, made_by="prompt-1")[2:]
    verdict = judge(0.9, new_row=SPOILED, holder=CHECKED, old=1.0, held=held)
    assert verdict.passed
    assert "on 2 held-out images" in verdict.reason


def test_with_only_accepted_masks_it_asks_for_corrected_ones(judge):
    verdict = judge(0.99, holder=CHECKED, held=samples("held", 5, made_by="prompt-1"))
    assert not verdict.passed
    assert "Correct a few held-out masks" in verdict.reason


@pytest.mark.parametrize(("new", "passed"), [(0.9, True), (0.6, False)])
def test_someone_who_accepts_all_of_stock_sams_masks_still_gets_a_model(judge, new, passed):
    accepted = {"own": samples("own", 5, made_by="sam"), "held": samples("held", 5, made_by="sam")}
    assert judge(new, stock=1.0, **accepted).passed == passed


# An inverted mask is most of its image, so a model that has learnt such masks scores very well on them.
@pytest.mark.parametrize("fit", [0.6, 0.96])
@pytest.mark.parametrize("unchecked", [False, True])
def test_a_version_that_learnt_spoiled_labels_is_held_back_even_where_it_wins_on_them(judge, unchecked, fit):
    good = OWN if unchecked else HELD
    holder = replace(UNCHECKED if unchecked else CHECKED, scores={"box": {each.key: 0.94 for each in good}})
    spoiled = {
        "own": samples("own", 5, row=SPOILED),
        "held": [] if unchecked else samples("held", 5, row=SPOILED),
    }
    for slot in ("box", "click"):
        verdict = judge(fit, new_row=SPOILED, holder=holder, old=0.94, slot=slot, **spoiled)
        assert not verdict.passed
        assert "spoiled" in verdict.reason


@pytest.mark.parametrize(("stock_then", "passed"), [(0.3, True), (0.9, False)])
def test_stock_sam_tells_mended_labels_from_spoiled_ones(scorer_of, stock_then, passed):
    holder = replace(CHECKED, scores={"box": {each.key: 0.9 for each in HELD}}, stock_iou=stock_then)
    scorer = scorer_of({NEW: Painter(0.9), "prompt-1": Painter(0.9, SPOILED), "sam": Painter(0.7)})
    verdict, _ = Gate(HELD, OWN, scorer.compare, has_stock=True, labels=5).judge("box", holder)
    assert verdict.passed == passed


def test_a_class_added_to_old_images_is_no_sign_of_spoiling(judge):
    holder = replace(CHECKED, scores={"automatic": {each.key: 0.9 for each in HELD}})
    tool = LabelledObject(2, mask=rectangle(60, 40, 80, 60))
    held = [replace(each, objects=[*each.objects, tool]) for each in HELD]
    assert judge(0.96, slot="automatic", holder=holder, old=0.9, held=held).passed


def test_a_version_as_good_as_the_holder_is_not_taken_to_have_learnt_spoiled_labels(judge):
    holder = replace(CHECKED, scores={"box": {each.key: 0.94 for each in HELD}})
    assert judge(0.94, holder=holder, old=0.94).passed


@pytest.mark.parametrize("held", [HELD, []])
@pytest.mark.parametrize("answer", [np.ones((0, 0), bool), np.ones((64, 96), bool)])
def test_an_automatic_model_that_finds_nothing_or_everything_stays_out(scorer_of, held, answer):
    guesser = Painter(0)
    guesser.patch = Patch(0, 0, answer)
    # Finding nothing is right on these, which must not get it in.
    held = [*held[:2], *(replace(each, objects=[]) for each in held[2:])]
    gate = Gate(held, OWN, scorer_of({NEW: guesser}).compare, has_stock=True, labels=5)
    verdict, _ = gate.judge("automatic", None)
    assert not verdict.passed
    assert "Train for longer" in verdict.reason


def test_ignored_pixels_do_not_make_marking_everything_look_like_learning(scorer_of):
    guesser = Painter(0)
    guesser.patch = Patch(0, 0, np.ones((64, 96), bool))
    own = [replace(each, ignore=rectangle(0, 30, 96, 64)) for each in OWN]
    gate = Gate([], own, scorer_of({NEW: guesser}).compare, has_stock=True, labels=5)
    assert not gate.judge("automatic", None)[0].passed


class Uneven(Predictor):
    """Scores the given IoUs on the images numbered from 0."""

    def __init__(self, *ious):
        self.ious = ious

    def predict(self, picture, prompts=(), class_id=None):
        return Painter(self.ious[int(picture.key[-1])]).predict(picture)


LEVEL, UNLUCKY, STEADILY_WORSE, FAR_WORSE = (
    Uneven(0.8, 0.8, 0.8, 0.8, 0.8),
    Uneven(0.84, 0.82, 0.62, 0.84, 0.82),
    Uneven(0.78, 0.78, 0.8, 0.78, 0.78),
    Uneven(0.84, 0.82, 0.1, 0.84, 0.82),
)


@pytest.mark.parametrize("held", [HELD, []])
@pytest.mark.parametrize(("new", "passed"), [(UNLUCKY, True), (STEADILY_WORSE, False), (FAR_WORSE, False)])
def test_a_small_loss_to_stock_sam_counts_only_if_it_is_more_than_chance(scorer_of, held, new, passed):
    gate = Gate(held, OWN, scorer_of({NEW: new, "sam": LEVEL}).compare, has_stock=True, labels=5)
    verdict, _ = gate.judge("box", None)
    assert verdict.iou < verdict.stock_iou
    assert (verdict.passed, "within chance" in verdict.reason) == (passed, passed)


@pytest.mark.parametrize(("labels", "passed"), [(6, True), (5, False)])
def test_only_a_version_with_more_labels_than_the_holder_is_excused_bad_luck(scorer_of, labels, passed):
    gate = Gate(HELD, OWN, scorer_of({NEW: UNLUCKY, "prompt-1": LEVEL}).compare, False, labels)
    assert gate.judge("box", CHECKED)[0].passed == passed


def test_winning_on_newly_spoiled_images_does_not_make_up_for_a_steady_loss_on_the_old_ones(scorer_of):
    holder = replace(CHECKED, scores={"box": {each.key: 0.9 for each in HELD[:3]}})
    models = {NEW: Uneven(0.82, 0.8, 0.84, 0.7, 0.7), "prompt-1": Uneven(0.9, 0.9, 0.9, 0.1, 0.1)}
    verdict, _ = Gate(HELD, OWN, scorer_of(models).compare, has_stock=False, labels=9).judge("box", holder)
    assert verdict.iou > verdict.rival_iou
    assert not verdict.passed
    assert "spoiled" in verdict.reason


def test_a_first_automatic_model_that_fits_its_own_masks_survives_hard_held_out_images(judge):
    assert judge(0.6, slot="automatic", held=samples("held", 3, row=SPOILED)).passed


def test_a_weak_automatic_model_takes_an_empty_slot_but_not_a_better_ones(judge):
    first = judge(0.2, slot="automatic")
    assert (first.passed, first.rival, first.stock_iou) == (True, None, None)
    assert not judge(0.2, slot="automatic", holder=CHECKED).passed


def test_a_stray_inverted_mask_is_not_scored_but_large_objects_are():
    large = [replace(each, objects=[LabelledObject(1, mask=rectangle(0, 0, 96, 50))]) for each in HELD]
    assert without_inverted([large[0], *OWN]) == OWN
    assert without_inverted([*large, *OWN]) == [*large, *OWN]


def test_scores_are_computed_once_until_the_masks_change(scorer_of):
    stock = Painter(0.7)
    scorer = scorer_of({"sam": stock})
    for _ in range(2):
        assert scorer.score_ahead("sam", ["box"], HELD, []) == 5
    assert stock.calls == 5
    assert scorer.score("sam", "box", samples("held", 1, row=SPOILED)[0], []) == 0


def test_with_no_time_left_a_comparison_still_has_three_images(scorer_of):
    scorer = scorer_of({NEW: Painter(0.8), "sam": Painter(0.7)}, seconds_left=0)
    assert list(scorer.compare("box", "sam", HELD, []).ours) == ["held0", "held1", "held2"]
