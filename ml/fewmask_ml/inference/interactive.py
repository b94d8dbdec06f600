"""What stock SAM and the prompt model share: a first mask, then corrections that act where they are made."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from fewmask_ml.cache import ByteCache
from fewmask_ml.errors import InvalidPrompt
from fewmask_ml.inference.contract import Picture, Prediction, Predictor, Prompt
from fewmask_ml.inference.corrections import changed_at, leaning, obeying, pulled
from fewmask_ml.inference.windows import Logits
from fewmask_ml.masks import Patch

LEAN = 3.0
"""In logits: the most that a correction may tip an answer its way."""


class InteractivePredictor(Predictor):
    slots = ("box", "click")

    def __init__(self, lean: float) -> None:
        self._lean = lean
        self._answers: ByteCache[Prediction] = ByteCache(
            16 << 20, lambda answer: answer.mask.pixels.size + 512
        )

    @abstractmethod
    def first_mask(self, picture: Picture, prompt: Prompt, class_id: int | None) -> Prediction:
        """The answer to a box alone, or to one positive click."""

    @abstractmethod
    def look_again(
        self, picture: Picture, prompt: Prompt, previous: Patch, class_id: int | None
    ) -> tuple[Logits, float]:
        """New logits and a score, in a window that holds the prompt's last point."""

    def predict(
        self, picture: Picture, prompts: Sequence[Prompt] = (), class_id: int | None = None
    ) -> list[Prediction]:
        if not prompts:
            raise InvalidPrompt("This model needs a box or a click. Give one, or train an automatic model.")
        return [self._answer(picture, prompt, class_id) for prompt in prompts]

    def _answer(self, picture: Picture, prompt: Prompt, class_id: int | None) -> Prediction:
        points = list(prompt.points)
        if prompt.mask is not None and points:
            return self._corrected(picture, prompt, Prediction(prompt.mask, 1.0, class_id), class_id)
        known = 0
        if prompt.box is None:
            seed = next((point for point in points if point.positive), None)
            if seed is None:
                raise InvalidPrompt("Negative points alone make no object. Add a positive point or a box.")
            points.remove(seed)
            points, known = [seed, *points], 1

        # The clicks are played in order. All but the newest were asked before, and come from the cache.
        answer = None
        for count in range(known, len(points) + 1):
            answer = self._next(picture, Prompt(prompt.box, tuple(points[:count])), answer, class_id)
        assert answer is not None
        return answer

    def _next(
        self, picture: Picture, prompt: Prompt, last: Prediction | None, class_id: int | None
    ) -> Prediction:
        def compute() -> Prediction:
            if last is None:
                answer = self.first_mask(picture, prompt, class_id)
            else:
                answer = self._corrected(picture, prompt, last, class_id)
            # A trimmed mask is a view, which would keep its whole window alive in the cache.
            return replace(answer, mask=answer.mask._replace(pixels=answer.mask.pixels.copy()))

        return self._answers.get((picture.key, prompt.box, prompt.points, class_id), compute)

    def _corrected(
        self, picture: Picture, prompt: Prompt, last: Prediction, class_id: int | None
    ) -> Prediction:
        logits, score = self.look_again(picture, prompt, last.mask, class_id)
        click = prompt.points[-1]
        if self._lean:
            logits = leaning(pulled(logits, click, last.mask), click, last.mask, self._lean)
        mask = changed_at(click, last.mask, obeying(logits, click), logits.window, prompt.points[:-1])
        return Prediction(mask, score, last.class_id)
