"""The peer: stock SAM 2.1 tiny's video predictor on whole frames at 1024 px, through transformers."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from transformers import Sam2VideoModel, Sam2VideoProcessor

from benchmarks.following.series import Followed, Series
from fewmask_ml.device import choose_device
from fewmask_ml.geometry import Window
from fewmask_ml.masks import Patch, Pixels
from fewmask_ml.weights import SAM_REPOSITORY


class Peer:
    def __init__(self) -> None:
        """On the CPU, in the precision that Fewmask uses there."""
        self._precision = choose_device().precision
        self._processor = Sam2VideoProcessor.from_pretrained(SAM_REPOSITORY)
        self._model = Sam2VideoModel.from_pretrained(SAM_REPOSITORY, dtype=self._precision).eval()

    def follow(self, series: Series, frames: Sequence[Pixels]) -> Iterator[Followed]:
        """Each class alone. Later ones reuse the encoded frames, so only the first is timed."""
        started, (height, width) = time.perf_counter(), frames[0].shape[:2]
        session = self._processor.init_video_session(
            np.stack(frames), max_vision_features_cache_size=len(frames), dtype=self._precision
        )
        for place, class_id in enumerate(series.started_classes):
            session.reset_tracking_data()
            first = series.truth[class_id][series.start].crop(Window(0, 0, width, height))
            self._processor.add_inputs_to_inference_session(session, series.start, 1, input_masks=first)
            found = {}
            for reverse in (False, True):
                for output in self._model.propagate_in_video_iterator(session, series.start, reverse=reverse):
                    logits = output.pred_masks.to(torch.float32)
                    mask = self._processor.post_process_masks([logits], [[height, width]])[0][0, 0]
                    found[output.frame_idx] = Patch(0, 0, np.asarray(mask)).trimmed()
            timing = (0, 0) if place else (time.perf_counter() - started, len(frames) - 1)
            yield Followed(series.ious(class_id, found), *timing)
