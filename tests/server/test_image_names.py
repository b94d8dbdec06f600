"""The relative path by which an image is known."""

import pytest

from fewmask_server.errors import BadInput
from fewmask_server.images.names import clean_name


def test_names_are_kept_but_for_separators_and_accents():
    assert clean_name("site 1\\./e\u0301.PNG") == "site 1/\u00e9.PNG"


@pytest.mark.parametrize(
    "name", ["", "/", "../a.png", "a/../../b.png", "/a.png", "C:\\a.png", "a\n.png", "a" * 300]
)
def test_names_that_an_export_could_not_write_safely_are_refused(name):
    with pytest.raises(BadInput):
        clean_name(name)
