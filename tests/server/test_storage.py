"""One contract for both file stores."""

import socket
from datetime import timedelta
from io import BytesIO

import pytest

from fewmask_server.database import now
from fewmask_server.errors import Busy
from fewmask_server.storage import CHUNK_BYTES, Storage


@pytest.fixture(params=["folder", "s3"])
def storage(request, tmp_path):
    return Storage(tmp_path / "my fïles" if request.param == "folder" else request.getfixturevalue("s3_url"))


def test_what_is_put_is_read_back_in_every_way(storage, tmp_path):
    content = bytes(range(256)) * (7 * CHUNK_BYTES // 256)
    (tmp_path / "source").write_bytes(content)
    storage.put("a/b", b"replaced")
    storage.put("a/b", tmp_path / "source")
    storage.download("a/b", tmp_path / "new" / "copy")

    assert (
        storage.get("a/b")
        == b"".join(storage.stream("a/b"))
        == (tmp_path / "new" / "copy").read_bytes()
        == content
    )
    assert (storage.size("a/b"), storage.get_range("a/b", 258, 2)) == (len(content), b"\x02\x03")


def test_a_missing_key_fails_at_once(storage):
    for read in (storage.get, storage.stream, storage.size):
        with pytest.raises(FileNotFoundError):
            read("missing")
    storage.delete("missing")
    assert not storage.exists("missing")


def test_deleting_a_folder_spares_those_whose_name_it_begins(storage):
    for key in ("projects/1/a", "projects/1/b/c", "projects/10/a"):
        storage.put(key, b"x")
    storage.delete_folder("projects/1")
    assert list(storage.keys("projects")) == ["projects/10/a"]
    assert list(storage.keys("projects", older_than=now() - timedelta(hours=1))) == []


def test_an_open_file_is_stored_from_where_it_stands(storage):
    file = BytesIO(b"no content")
    file.seek(3)
    storage.put("a", file)
    assert storage.get("a") == b"content"


def test_a_key_cannot_leave_the_store(storage):
    with pytest.raises(ValueError):
        storage.put("../outside", b"x")


def test_only_old_files_of_the_folder_are_deleted_as_old(storage):
    for key in ("a/b/c", "d/e"):
        storage.put(key, b"x")
    storage.delete_older("a", now() - timedelta(hours=1))
    assert sorted(storage.keys()) == ["a/b/c", "d/e"]
    storage.delete_older("a", now() + timedelta(hours=1))
    assert list(storage.keys()) == ["d/e"]


def test_parts_grow_so_that_a_large_file_needs_no_more_than_s3_takes(s3_url, monkeypatch):
    monkeypatch.setattr("fewmask_server.storage._MOST_PARTS", 2)
    storage, content = Storage(s3_url), bytes(range(256)) * (11 * CHUNK_BYTES // 256)
    storage.put("a", BytesIO(content))
    # An ETag ends with the number of parts.
    assert storage.store.head("a")["e_tag"].strip('"').endswith("-2")
    assert storage.get("a") == content


def test_a_store_that_says_nothing_is_given_up_on(s3_url, monkeypatch):
    monkeypatch.setattr("fewmask_server.storage._SILENCE", "50ms")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(Busy) as failure:
            Storage(s3_url).get("a")
    assert "TimedOut" in str(failure.value.__cause__)
