import pytest


@pytest.fixture(scope="session")
def tiny_training():
    """A request for the smallest automatic model that still finds `pictures.blob`."""
    settings = {"encoder": "resnet18", "size": 64, "batch_size": 4, "polish": False}
    return {"method": "automatic", "minutes": 0.15, "steps": 40, "settings": settings}
