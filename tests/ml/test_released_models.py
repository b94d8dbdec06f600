import json

import pytest

from fewmask_ml import masks
from tests.ml.released_models import CASES, HEIGHT, RECORD, WIDTH, answers, write_model

COMPILED = ["prompt", "box-guided", "automatic", "finder"]


def mask_of(answer):
    return masks.decode_patch({"size": [HEIGHT, WIDTH], "counts": answer["counts"]})


@pytest.mark.parametrize(("case", "compiled"), [(c, False) for c in CASES] + [(c, True) for c in COMPILED])
def test_a_released_model_gives_the_same_masks(case, compiled, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("FEWMASK_PRECISION", "float32")
    recorded = json.loads(RECORD.read_text())[case]
    assert write_model(case, tmp_path) == recorded["tensors"]
    assert recorded["answers"]
    for now, then in zip(answers(case, tmp_path, compiled), recorded["answers"], strict=True):
        # Another processor rounds differently, which may move a few pixels.
        assert masks.iou(mask_of(now), mask_of(then)) > 0.995
        assert now["score"] == pytest.approx(then["score"], abs=0.002)
        assert now["objects"] == pytest.approx(then["objects"], rel=0.05)
        assert now["class_id"] == then["class_id"]
    assert "eager PyTorch" not in caplog.text
