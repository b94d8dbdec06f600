"""The peer: stock SAM 2.1 tiny at 1024 px, called through transformers as its model card shows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from transformers import Sam2Model, Sam2Processor

from benchmarks.harness import median_seconds
from benchmarks.protocol import Case
from fewmask_ml import Point, Prompt
from fewmask_ml.masks import Patch, Pixels
from fewmask_ml.weights import SAM_REPOSITORY


class Peer:
    def __init__(self, sample: Pixels | None = None) -> None:
        """Takes whichever precision encodes `sample` faster on this machine. With none, float32."""
        self._processor = Sam2Processor.from_pretrained(SAM_REPOSITORY)
        self._model = Sam2Model.from_pretrained(SAM_REPOSITORY).eval()
        self._case: Case | None = None
        self._previous: Tensor | None = None
        self.encoder_seconds: dict[torch.dtype, float] = {}
        self.precision = torch.float32
        if sample is None:
            return
        for self.precision in (torch.float32, torch.bfloat16):
            self.encoder_seconds[self.precision] = median_seconds(partial(self.encode, sample), 3)
        self.precision = min(self.encoder_seconds, key=lambda each: self.encoder_seconds[each])

    def _autocast(self) -> torch.autocast:
        return torch.autocast("cpu", self.precision, enabled=self.precision != torch.float32)

    @torch.inference_mode()
    def encode(self, pixels: Pixels) -> None:
        self._size = pixels.shape[:2]
        inputs = self._processor(images=pixels.copy(), return_tensors="pt")
        with self._autocast():
            self._embeddings = self._model.get_image_embeddings(inputs["pixel_values"])

    @torch.inference_mode()
    def decode(self, prompt: Prompt) -> Tensor:
        """Low-resolution logits. A correction gets the last ones as its mask prompt, as SAM intends."""
        points: Sequence[Point] = prompt.points
        inputs = self._processor(
            original_sizes=[list(self._size)],
            input_boxes=[[list(map(float, prompt.box))]] if prompt.box else None,
            input_points=[[[[point.x - 0.5, point.y - 0.5] for point in points]]] if points else None,
            input_labels=[[[int(point.positive) for point in points]]] if points else None,
            return_tensors="pt",
        )
        del inputs["original_sizes"]
        with self._autocast():
            output = self._model(
                **inputs,
                image_embeddings=self._embeddings,
                input_masks=self._previous if prompt.box and points else None,
                multimask_output=prompt.box is None,
            )
        best = int(output.iou_scores.argmax())
        logits: Tensor = output.pred_masks[0, :, best : best + 1].float()
        self._previous = logits
        return logits

    def full_size(self, logits: Tensor) -> Patch:
        mask = self._processor.post_process_masks([logits], [list(self._size)])[0][0, 0]
        return Patch(0, 0, np.asarray(mask)).trimmed()

    def ask(self, case: Case, prompt: Prompt) -> Patch:
        if case is not self._case:
            self._case = case
            self.encode(case.pixels())
        return self.full_size(self.decode(prompt))
