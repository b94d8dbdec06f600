"""Folders and patient keys that keep images on one side of the held-out split."""

import numpy as np
import pytest

from fewmask_server.exchange.importing.groups import patient_matcher
from tests.exchange.desk import photo
from tests.support.media import dicom


@pytest.mark.parametrize(
    ("pattern", "name", "key"),
    [
        ("{patient}_*", "x/P07_left_2.png", "P07"),
        ("*_{patient}_*", "scan_P07_2.png", "P07"),
        ("*-{patient}", "scan-P07.png", "P07"),
        ("*/{patient}/*", "site/P07/day 1/a.png", "P07"),
        ("{patient}_*", "nothing.png", None),
    ],
)
def test_patient_keys_are_found_in_names(pattern, name, key):
    assert patient_matcher(pattern)(name) == key


def test_a_group_is_on_one_side_of_the_split(desk):
    files = {f"f{n % 5}/p{n % 4}_{n}.jpg": photo(n, size=(8, 8)) for n in range(20)}
    by_patient = desk.another()
    desk.bring_all(files, group_by="folder")
    report = by_patient.bring(files | {"odd.jpg": photo()}, group_by="patient", patient_pattern="{patient}_*")
    assert "does not fit" in report["left_out"]["odd.jpg"]
    for project, key in ((desk, slice(0, 2)), (by_patient, slice(3, 5))):
        images = [labels.image for labels in project.stored().values()]
        assert all(image.group == image.name[key] for image in images)
        assert len({(image.group, image.held_out) for image in images}) == len(
            {image.group for image in images}
        )


@pytest.mark.parametrize(
    ("studies", "ids", "groups"), [(10, ["17"], 10), (3, ["17"], 1), (20, ["17", "18"], 2)]
)
def test_one_patient_id_on_many_studies_names_nobody(desk, studies, ids, groups):
    pixels = np.zeros((8, 8), np.uint8)
    desk.bring_all(
        {
            f"{study}.dcm": dicom(pixels, PatientID=ids[study % len(ids)], StudyInstanceUID=f"1.2.{study}")
            for study in range(studies)
        }
    )
    assert len({labels.image.group for labels in desk.stored().values()}) == groups
