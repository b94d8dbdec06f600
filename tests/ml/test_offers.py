import numpy as np

from fewmask_ml.inference import Prediction
from fewmask_ml.masks import Patch
from fewmask_ml.offers import NEVER, Outcome, paying_threshold, refined, savings
from tests.ml.scenes import rectangle


def square(x, side, score=0.9):
    return Prediction(Patch(x, 0, np.ones((side, side), bool)), score, 1)


def test_a_find_takes_the_prompt_models_outline_only_where_the_two_agree():
    outlines = {0: square(0, 11), 100: square(100, 3), 1: square(0, 11)}
    close, apart = refined(
        [square(0, 10), square(100, 10), square(1, 10, 0.8)],
        lambda prompt, _: outlines[prompt.box[0]],
    )
    assert (close.mask.pixels.shape, apart.mask.pixels.shape) == ((11, 11), (10, 10))
    assert close.score > 0.7 > 0.55 > apart.score


def test_in_a_crowd_a_few_finds_speak_for_all():
    def scores(side):
        asked = []
        crowd = [square(20 * place, 10) for place in range(100)]
        offers = refined(crowd, lambda prompt, _: asked.append(prompt) or square(prompt.box[0], side))
        assert (len(asked), len(offers)) == (5, 100)
        return [each.score for each in offers]

    assert min(scores(10)) > 0.8 > 0.7 > max(scores(7))


def test_an_object_saves_actions_once_and_every_other_find_costs_one():
    true = rectangle(10, 10, 30, 30)
    exact, rough, false = savings([true, rectangle(10, 10, 30, 25), rectangle(40, 40, 50, 50)], [true])
    assert (exact, rough, false) == (2, -1, -1)
    assert 0.5 < savings([rectangle(10, 10, 30, 25)], [true])[0] < 2


def test_the_threshold_is_where_offers_have_paid():
    assert paying_threshold([]) == 0.7
    assert paying_threshold([Outcome(0.52, 2)] * 5 + [Outcome(0.42, -1)] * 5) == 0.5
    assert paying_threshold([Outcome(0.92, 2)] * 5 + [Outcome(0.87, -1)] * 5) == 0.9
    assert paying_threshold([Outcome(0.99, -1)] * 3) == NEVER
