"""Which models an API process keeps in memory, and when it lets them go."""

import gc
import threading
import weakref
from dataclasses import replace
from types import SimpleNamespace

import pytest

from fewmask_server.models.files import VersionFiles
from fewmask_server.predictions import predictors
from fewmask_server.predictions.choice import ChosenModel, live_model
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
            cache.get(ChosenModel(name, VersionFiles(1, name))).result()
        return "".join(loaded)

    assert [loads_for("abcabc"), loads_for("dcba")] == ["abc", "da"]
    monkeypatch.setattr(predictors, "_IN_USE_SECONDS", 0)
    cache.drop_idle()
    assert loads_for("abc") == "c"
    monkeypatch.setattr(predictors, "_IDLE_SECONDS", 0)
    cache.drop_idle()
    assert loads_for("c") == "c"
    cache.close()


def test_a_replaced_model_leaves_memory_once_its_successor_has_loaded(new_settings, monkeypatch):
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
                model = live_model(session, project.id, slots[0])
            warmer.warm()
            assert all(map(ready, staying))
            may_load.set()
            engine.predictors.get(model).result()
            warmer.warm()
            return model

        may_load.set()
        engine.predictors.get(stock := ChosenModel()).result()
        first = go_live(["box", "click"], staying=[stock])
        assert (ready(stock), ready(first)) == (False, True)
        second = go_live(["box"], staying=[first])
        assert (ready(first), ready(second)) == (True, True)
        go_live(["click"], staying=[first, second])
        assert (ready(first), ready(second)) == (False, True)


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
