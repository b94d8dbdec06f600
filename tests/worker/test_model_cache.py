"""Which models an API process keeps in memory, and when it lets them go."""

import gc
import threading
import weakref
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from fewmask_ml import Picture
from fewmask_server.models.files import VersionFiles
from fewmask_server.models.live import STOCK_MODEL, Model, live_models
from fewmask_server.predictions import pixels, predictors
from fewmask_server.predictions.memory import import_for_good
from fewmask_server.predictions.warming import Warmer
from tests.support.api import running_api
from tests.worker.labelling import add_live_version


@pytest.fixture(scope="module")
def database_kind():
    return "sqlite"


def test_models_are_loaded_once_and_dropped_when_over_the_limit_or_idle(api, monkeypatch):
    loaded = []
    monkeypatch.setattr(predictors.Predictors, "_load", lambda _, model: loaded.append(model.name))
    cache = predictors.Predictors(api.context)

    def loads_for(names):
        loaded.clear()
        for name in names:
            cache.get(Model(name, ("box",), VersionFiles(1, name), 160 << 20)).result()
        return "".join(loaded)

    assert [loads_for("abcd" * 2), loads_for("efghi"), loads_for("cba")] == ["abcd", "efghi", "a"]
    monkeypatch.setattr(predictors, "_IN_USE_SECONDS", 0)
    cache.tidy()
    assert loads_for("abc") == "c"
    monkeypatch.setattr(predictors, "_IDLE_SECONDS", 0)
    cache.tidy()
    assert loads_for("c") == "c"
    cache.close()


def test_a_replaced_model_leaves_memory_once_its_successor_has_loaded(new_settings, monkeypatch):
    monkeypatch.setattr("fewmask_server.predictions.warming.find_weights", lambda *given: True)
    may_load = threading.Event()
    monkeypatch.setattr(predictors.Predictors, "_load", lambda *given: may_load.wait(60))
    with running_api(new_settings("sqlite")) as api:
        engine, project = api.app.state.engine, api.project()
        eager = replace(api.context, settings=api.context.settings.model_copy(update={"warm_up": True}))
        warmer, ready = Warmer(eager, engine), engine.predictors.is_ready

        def go_live(slots, staying):
            may_load.clear()
            with api.context.database.write() as session:
                add_live_version(session, project, slots)
                session.flush()
                model = live_models(session, project.id).choose(slots[0])
            warmer.warm()
            assert all(map(ready, staying))
            may_load.set()
            engine.predictors.get(model).result()
            warmer.warm()
            return model

        may_load.set()
        project.add_images(1)
        warmer.warm()
        engine.predictors.get(stock := STOCK_MODEL).result()
        warmer.warm()
        first = go_live(["box", "click"], staying=[stock])
        assert (ready(stock), ready(first)) == (False, True)
        second = go_live(["box"], staying=[first])
        assert (ready(first), ready(second)) == (True, True)
        go_live(["click"], staying=[first, second])
        assert (ready(first), ready(second)) == (False, True)


def test_decoding_ahead_never_pushes_out_the_open_image(monkeypatch):
    cache, decoded = pixels.PixelCache(), []

    def photo(key):
        """Of 24 megapixels, which take up no real memory."""
        load = lambda: decoded.append(key) or np.broadcast_to(np.uint8(0), (4000, 6000, 3))  # noqa: E731
        return Picture(key, 6000, 4000, load)

    for keys in ("abc", "bcd"):
        for key in keys:
            cache.decode_ahead(photo(key))
        cache.cached(photo(keys[0])).load()
        for key in keys:
            cache.decode_ahead(photo(key))
        cache.cached(photo(keys[0])).load()
    assert decoded == ["a", "b", "c"]

    monkeypatch.setattr(pixels, "STALE_SECONDS", -1)
    cache.decode_ahead(photo("z"))
    assert decoded[-1] == "z"


def test_the_model_whose_loading_imported_the_libraries_can_still_be_freed(monkeypatch):
    def import_leaving_a_traceback():
        try:
            raise ImportError
        except ImportError as error:
            error.cycle = error

    def load():
        import_for_good(import_leaving_a_traceback)
        model = threading.Event()
        return weakref.ref(model)

    # As in a new process. The real table of modules stays as it is.
    monkeypatch.setattr("fewmask_server.predictions.memory.sys", SimpleNamespace(modules={}))
    try:
        model = load()
        gc.collect()
        assert gc.get_freeze_count()
        assert model() is None
    finally:
        gc.unfreeze()
