"""Files that would escape, expand or exceed a limit are refused, and the rest are imported."""

import io
import zipfile

import pytest

from fewmask_server.exchange.importing import archives
from tests.exchange.desk import Desk, photo, zipped
from tests.support.api import running_api

GOOD = {"good.jpg": photo()}


@pytest.mark.parametrize("path", ["../up.jpg", "/etc/a.jpg", "x/../../a.jpg", "..\\a.jpg", "C:\\a.jpg"])
def test_a_zip_whose_paths_leave_its_folder_is_refused_whole(desk, path):
    report = desk.bring(GOOD | {"bad.zip": zipped({"inside.jpg": photo(1), path: photo(2)})})
    assert "leaves its folder" in report["left_out"]["bad.zip"]
    assert list(desk.stored()) == ["good.jpg"]


def test_zips_that_expand_or_are_damaged_are_refused(desk, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED_BYTES", 1_000_000)
    link = io.BytesIO()
    with zipfile.ZipFile(link, "w") as archive:
        entry = zipfile.ZipInfo("link.jpg")
        entry.external_attr = 0o120777 << 16
        archive.writestr(entry, "elsewhere.jpg")
    stored = zipped({"b.jpg": photo(1)}, zipfile.ZIP_STORED)
    files = {
        "bomb.zip": zipped({"a.bmp": bytes(5_000_000)}),
        "cut.zip": stored[:-30],
        "flipped.zip": stored[:500] + b"?" + stored[501:],
        "nested.zip": zipped({"inner.zip": stored}),
        "bzip.zip": zipped({"c.jpg": photo(2)}, zipfile.ZIP_BZIP2),
        "link.zip": link.getvalue(),
    }
    reasons = desk.bring(GOOD | files)["left_out"]
    assert "200 times its size" in reasons["bomb.zip"]
    assert "damaged" in reasons["cut.zip"] and "damaged" in reasons["flipped.zip/b.jpg"]
    assert "zip inside a zip" in reasons["nested.zip/inner.zip"]
    assert "Deflate" in reasons["bzip.zip/c.jpg"] and "link" in reasons["link.zip/link.jpg"]
    assert list(desk.stored()) == ["good.jpg"]


def test_the_stated_limits_hold(new_settings):
    with running_api(new_settings("sqlite", max_archive_files=3, max_file_bytes=20_000)) as api:
        many = zipped({f"{number}.jpg": b"x" for number in range(4)})
        files = GOOD | {
            "many.zip": many,
            "large.zip": zipped({"large.bmp": photo(format="BMP", size=(99, 99))}),
        }
        reasons = Desk(api).bring(files)["left_out"]
    assert "more than 3 files" in reasons["many.zip"] and "over the limit" in reasons["large.zip/large.bmp"]


def test_xml_that_expands_is_refused(desk):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    bomb = f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><annotation><filename>&e9;</filename></annotation>'
    assert "declares entities" in desk.bring(GOOD, {"good.xml": bomb})["left_out"]["set1/good.xml"]
