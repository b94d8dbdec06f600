"""Answers boxes, clicks and corrections with a tuned prompt model."""

from pathlib import Path

import numpy as np
import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor, nn

from fewmask_ml.backbones import STOCK_BACKBONE, BackboneName
from fewmask_ml.cache import ByteCache
from fewmask_ml.device import choose_device
from fewmask_ml.errors import InvalidModel
from fewmask_ml.geometry import Box, Point, Window, enclosing, pixel_box, window_around
from fewmask_ml.inference.contract import Picture, Prediction, Predictor, Prompt
from fewmask_ml.inference.corrections import obeying
from fewmask_ml.inference.interactive import InteractivePredictor
from fewmask_ml.inference.runtime import compile_module, eager_module
from fewmask_ml.inference.windows import Logits, square_crop, square_mask, steady_window, tiles
from fewmask_ml.masks import Patch, regions, union
from fewmask_ml.methods.prompt.framing import LEAST_SPAN, MARGIN, Framing, box_within, describe
from fewmask_ml.models.prompt import GRID, SIZE, Features, PromptNetwork
from fewmask_ml.saved import ModelInfo, load_weights


class _Half(nn.Module):
    """The encoder or the decoder, with the flat arguments and results that a runtime needs."""

    def __init__(self, network: PromptNetwork, encoder: bool) -> None:
        super().__init__()
        self.network, self.encoder = network, encoder

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        if self.encoder:
            return tuple(self.network.encode(*inputs))
        answer = self.network.decode(Features(*inputs[:4]), *inputs[4:])
        return answer.logits, answer.score, answer.class_logits


class PromptPredictor(InteractivePredictor):
    def __init__(
        self, network: PromptNetwork, framing: Framing, class_ids: list[int], compiled: bool
    ) -> None:
        super().__init__(framing.lean)
        self._framing, self._class_ids = framing, class_ids
        self._features: ByteCache[tuple[Tensor, ...]] = ByteCache(
            48 << 20, lambda f: sum(t.nbytes for t in f)
        )
        device = choose_device()
        encoder, decoder = _Half(network, encoder=True), _Half(network, encoder=False)
        if compiled:
            pixels = torch.zeros(1, framing.detail, framing.detail, 3, dtype=torch.uint8)
            sizes = network.backbone, framing.detail, len(class_ids)
            self._encode = compile_module(encoder, [pixels], device, ("prompt encoder", sizes))
            prompts = self._inputs(None, Prompt(), Window(0, 0, SIZE, SIZE), None)
            examples = [*self._encode(pixels), *prompts]
            self._decode = compile_module(decoder, examples, device, ("prompt decoder", sizes))
        else:
            self._encode, self._decode = eager_module(encoder, device), eager_module(decoder, device)

    def first_mask(self, picture: Picture, prompt: Prompt, class_id: int | None) -> Prediction:
        if prompt.box is not None:
            return self._boxed(picture, prompt.box, class_id)
        click = prompt.points[0]
        wide = self._framing.click_window(click, picture.width, picture.height)
        logits, score, found = self._ask(picture, wide, prompt, None, class_id)
        mask = self._clicked(obeying(logits, click), click)
        # A second look, zoomed in on what the first one found, gives the outline its detail.
        closer = self._boxed(picture, mask.window, class_id)
        if not closer.mask.covers(click):
            return Prediction(mask, score, found)
        return Prediction(self._clicked(closer.mask, click), min(score, closer.score), closer.class_id)

    def look_again(
        self, picture: Picture, prompt: Prompt, previous: Patch, class_id: int | None
    ) -> tuple[Logits, float]:
        width, height, click = picture.width, picture.height, prompt.points[-1]
        window = window_around(prompt.box, width, height, MARGIN, LEAST_SPAN) if prompt.box else None
        wanted = [pixel_box(point) for point in prompt.points if point.positive or point is click]
        extent = enclosing([*wanted, previous.window] if previous.pixels.size else wanted)
        if window is None or enclosing([window, extent]) != window:
            # The object has outgrown its box, which would now only hold it back.
            window, prompt = (
                steady_window(extent, width, height, MARGIN, LEAST_SPAN),
                Prompt(None, prompt.points),
            )
        if max(window.width, window.height) > self._framing.most_span:
            window = window_around(pixel_box(click), width, height, 0, self._framing.most_span)
        logits, score, _ = self._ask(picture, window, prompt, previous, class_id)
        return logits, score

    def _clicked(self, mask: Patch, click: Point) -> Patch:
        """One click means one object: the region under it, or all the pieces of a thin one."""
        if self._framing.thin and mask.covers(click):
            return mask
        parts = (Patch(mask.x + part.x, mask.y + part.y, part.pixels) for part in regions(mask.pixels))
        lone_pixel = Patch(int(click.x), int(click.y), np.ones((1, 1), bool))
        return next((part for part in parts if part.covers(click)), lone_pixel)

    def _boxed(self, picture: Picture, box: Box, class_id: int | None) -> Prediction:
        window = window_around(box, picture.width, picture.height, MARGIN, LEAST_SPAN)
        parts = []
        for tile, own in tiles(window, self._framing.most_span):
            if own.overlap(Window.covering(box)):
                logits, score, found = self._ask(picture, tile, Prompt(box), None, class_id)
                mask = (logits if self._framing.thin else logits.without_specks()).mask()
                owned = mask if own == window else Patch(own.x0, own.y0, mask.crop(own))
                parts.append(Prediction(owned, score, found))
        largest = max(parts, key=lambda part: np.count_nonzero(part.mask.pixels))
        return Prediction(union(part.mask for part in parts).trimmed(), largest.score, largest.class_id)

    def _ask(
        self, picture: Picture, window: Window, prompt: Prompt, previous: Patch | None, class_id: int | None
    ) -> tuple[Logits, float, int]:
        def encode() -> tuple[Tensor, ...]:
            return self._encode(
                torch.from_numpy(square_crop(picture.load(), window, self._framing.detail))[None]
            )

        features = self._features.get((picture.key, window), encode)
        logits, score, classes = self._decode(*features, *self._inputs(previous, prompt, window, class_id))
        found = self._class_ids[int(classes.argmax())] if class_id is None else class_id
        return Logits(window, logits[0, 0].cpu().numpy()), float(score), found

    def _inputs(
        self, previous: Patch | None, prompt: Prompt, window: Window, class_id: int | None
    ) -> list[Tensor]:
        tokens, hints = describe(
            box_within(prompt.box, window),
            [window.map_point(point, (SIZE, SIZE)) for point in prompt.points if window.contains(point)],
            None if previous is None else square_mask(previous, window, GRID),
        )
        # A class added since training is answered as if none were named.
        row = self._class_ids.index(class_id) + 1 if class_id in self._class_ids else 0
        return [torch.from_numpy(tokens)[None], torch.from_numpy(hints)[None], torch.tensor([row])]


def backbone_of(info: ModelInfo) -> BackboneName:
    return TypeAdapter[BackboneName](BackboneName).validate_python(
        info.settings.get("backbone", STOCK_BACKBONE)
    )


def load(folder: Path, info: ModelInfo, compiled: bool) -> Predictor:
    try:
        framing, backbone = Framing.model_validate(info.settings), backbone_of(info)
    except ValidationError as error:
        raise InvalidModel(
            "The model's settings are not those of a prompt model. Download it again."
        ) from error
    network = PromptNetwork(len(info.class_ids), framing.detail, backbone)
    load_weights(folder, network)
    return PromptPredictor(network, framing, info.class_ids, compiled)
