"""One contract that every network passes."""

import pytest
import torch
from torch import nn

from fewmask_ml.dense.losses import pixel_loss
from fewmask_ml.dense.serving import restore
from fewmask_ml.dense.settings import Layout
from fewmask_ml.models.box_guided import BoxGuided
from fewmask_ml.models.segmenters import Segmenter
from fewmask_ml.saved import ModelInfo, save_model

CLASSES = 2
NETWORKS = {
    "box-guided": (BoxGuided, {}),
    "unet": (Segmenter, {}),
    "deeplabv3plus": (Segmenter, {"network": "deeplabv3plus"}),
    "pspnet": (Segmenter, {"network": "pspnet"}),
    "segnet": (Segmenter, {"network": "segnet"}),
    "segformer": (Segmenter, {"network": "segformer"}),
}


@pytest.fixture(scope="module", params=NETWORKS)
def built(request):
    kind, changes = NETWORKS[request.param]
    torch.manual_seed(0)
    layout = Layout(encoder="convnext_atto", size=64, **changes)
    return kind(layout, CLASSES), layout


def answer(network, images):
    return (
        network(images, torch.ones_like(images[:, :1])) if isinstance(network, BoxGuided) else network(images)
    )


@pytest.mark.parametrize("shape", [(64, 64), (45, 77)])
def test_any_size_gives_a_channel_a_class_of_that_size(built, shape):
    with torch.no_grad():
        assert answer(built[0].eval(), torch.rand(1, 3, *shape)).shape == (1, CLASSES, *shape)


def test_it_learns_a_small_problem(built):
    network = built[0].train()
    target = torch.zeros(2, CLASSES, 32, 32)
    target[0, 0, :16], target[0, 1, 16:], target[1, 0, :, 16:] = 1, 1, 1
    images = torch.cat([target, torch.rand(2, 1, 32, 32) * 0.1], 1)
    optimizer = torch.optim.Adam(network.decoder.parameters(), 5e-3, fused=True)
    network.encoder.requires_grad_(False)
    for _ in range(40):
        logits = answer(network, images)
        if ((logits > 0) == target).float().mean() > 0.95:
            return
        optimizer.zero_grad()
        pixel_loss(logits, target, torch.ones_like(target), 1).backward()
        optimizer.step()
    pytest.fail("The network did not fit two images.")


def test_it_answers_the_same_after_saving_and_loading(built, tmp_path):
    network, layout = built
    info = ModelInfo(method="pnl", class_ids=[4, 9], settings=layout.model_dump())
    loaded, images = (
        restore(type(network), save_model(tmp_path, info, network), info),
        torch.rand(1, 3, 64, 64),
    )
    with torch.no_grad():
        torch.testing.assert_close(
            answer(loaded, images), answer(network.eval(), images), atol=1e-2, rtol=1e-3
        )


@pytest.mark.parametrize("network", ["unet", "deeplabv3plus", "pspnet", "segformer"])
@pytest.mark.parametrize("encoder", ["resnet18", "mit_b2"])
def test_decoders_fit_the_other_kinds_of_encoder(network, encoder):
    # Shapes need no weights, and drawing them takes longer than the rest of the test.
    with pytest.MonkeyPatch.context() as patch, torch.no_grad():
        patch.setattr(nn.Module, "apply", lambda module, _: module)
        segmenter = Segmenter(
            Layout(encoder=encoder, size=64, network=network, separate=True), CLASSES
        ).eval()
        assert segmenter(torch.rand(1, 3, 64, 64)).shape == (1, CLASSES + 1, 64, 64)
