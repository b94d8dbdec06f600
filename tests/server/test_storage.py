"""One contract for both file stores."""

from datetime import timedelta
from io import BytesIO

import pytest

from fewmask_server.database import now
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
