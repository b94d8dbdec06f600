"""A PNL or automatic model as one ONNX file, for use outside Fewmask."""

import json
import warnings
from pathlib import Path

from fewmask_ml.catalogue import EXPORTS_TO_ONNX
from fewmask_ml.dense.settings import Layout
from fewmask_ml.errors import InvalidModel
from fewmask_ml.saved import read_info


def export_onnx(folder: Path, path: Path) -> Path:
    """The input `image` is 1 x 3 x size x size, RGB from 0 to 1. The output `logits` has that size too.

    The file's metadata gives the channels' classes, and the tile's side if the model works on tiles.
    """
    info = read_info(folder)
    if info.method not in EXPORTS_TO_ONNX:
        raise InvalidModel(f"A {info.method} model has no ONNX form. Export a pnl or automatic model.")

    import torch

    from fewmask_ml.dense.predictor import Served

    layout = Layout.of(info)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Served(folder, info).to(memory_format=torch.contiguous_format).eval(),
            (torch.zeros(1, 3, layout.size, layout.size),),
            input_names=["image"],
            output_names=["logits"],
            verbose=False,
        )
    assert program is not None
    # The exporter notes source paths of the machine on every node.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    described = {"class_ids": info.class_ids, "contact_channel": layout.separate, "tile": layout.window}
    program.model.metadata_props.update({name: json.dumps(value) for name, value in described.items()})
    program.save(path, external_data=False)
    return path
