import pytest

from tests.exchange.desk import Desk
from tests.support.api import running_api


@pytest.fixture(scope="package")
def shared_api(new_settings):
    """On SQLite alone: formats do not depend on the database. `test_jobs` covers both."""
    with running_api(new_settings("sqlite")) as running:
        yield running


@pytest.fixture
def desk(shared_api):
    return Desk(shared_api)
