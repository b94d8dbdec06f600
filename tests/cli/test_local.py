"""Which server a client takes when it is not told. Nothing here connects."""

import pytest

from fewmask.errors import ClientError
from fewmask.local import announce, find_server

URL = "http://127.0.0.1:8123"


@pytest.fixture(autouse=True)
def no_servers(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


def test_a_token_alone_goes_only_to_a_server_that_the_user_started(tmp_path, monkeypatch):
    monkeypatch.setenv("FEWMASK_TOKEN", "secret")
    with pytest.raises(ClientError, match="FEWMASK_URL"):
        find_server(None, None)
    announce(URL, tmp_path)
    assert find_server(None, None) == (URL, "secret")


@pytest.mark.parametrize("token", [None, "secret"])
def test_another_server_never_stands_in_for_the_one_whose_data_is_named(tmp_path, monkeypatch, token):
    (tmp_path / "admin-token").write_text("the admin's")
    announce(URL, tmp_path)
    monkeypatch.setenv("FEWMASK_DATA", str(tmp_path / "stopped"))
    with pytest.raises(ClientError, match="FEWMASK_DATA"):
        find_server(None, token)
    monkeypatch.setenv("FEWMASK_DATA", str(tmp_path))
    assert find_server(None, token) == (URL, token or "the admin's")
