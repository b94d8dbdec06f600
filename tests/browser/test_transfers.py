"""Importing and exporting from the browser."""

import csv
import zipfile
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from fewmask_ml.masks import encode
from tests.browser.pages import button, dialog, drop, heading, link, png, spot_mask, spots


@pytest.fixture
def project(site):
    return site.new_project()


@pytest.fixture
def page(site, open_page, project):
    page = open_page(site.new_person(project, "reviewer"), f"/projects/{project['id']}/transfers")
    expect(heading(page, "Import and export")).to_be_visible()
    return page


def figure(page, label):
    return dialog(page).get_by_role("term").filter(has_text=label).locator("+ dd")


def test_a_folder_goes_in_with_a_report_and_its_masks_come_out_exactly(
    site, project, page, tmp_path, serious_faults
):
    masks = {}
    for folder in ("images", "masks"):
        (tmp_path / "set" / folder).mkdir(parents=True)
    for seed, name in enumerate(["a.png", "é 2.png"]):
        content, centres = spots(seed)
        masks[name] = spot_mask(*centres)
        (tmp_path / "set/images" / name).write_bytes(content)
        (tmp_path / "set/masks" / name).write_bytes(png(np.uint8(masks[name] * 255)))
    (tmp_path / "set/images/broken.png").write_bytes(content[:200])

    page.get_by_label("Folder to import").set_input_files(tmp_path / "set")
    button(page, "Options").click()
    assert serious_faults(page) == []
    button(page, "Import").click()
    expect(figure(page, "Images added")).to_have_text("2")
    expect(figure(page, "Images labelled")).to_have_text("2")
    expect(page.get_by_role("group", name="Files left out")).to_contain_text("broken.png")
    assert serious_faults(page) == []
    button(page, "Done").click()

    button(page, "Export labels").click()
    button(page, "Export").click()
    with page.expect_download() as download:
        link(page, "Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        for name, mask in masks.items():
            [member] = [each for each in archive.namelist() if each.endswith(f"/{name}")]
            assert np.array_equal(np.asarray(Image.open(archive.open(member))), mask)

    next(site.data.glob(f"**/projects/{project['id']}/exchange/exports/*.zip")).unlink()
    link(page, "Download").click()
    expect(page.get_by_role("alert").filter(has_text="export again")).to_be_visible()


def test_the_gallery_exports_measurements_of_what_its_filter_shows(site, project, page, serious_faults):
    path = f"/api/projects/{project['id']}"
    site.api.post(f"{path}/classes", json={"name": "spot"})
    for seed, name in enumerate(["wanted.png", "other.png"]):
        content, centres = spots(seed)
        (image,) = site.api.post(f"{path}/images", files={"file": (name, content)}).json()["images"]
        objects = [{"id": "a", "class_id": 1, "mask": encode(spot_mask(*centres))}]
        site.api.put(f"/api/images/{image['id']}/annotation", json={"revision": 0, "objects": objects})
    page.goto(f"/projects/{project['id']}/images?search=wanted")
    button(page, "Export").click()
    dialog(page).get_by_label("Format").select_option("measurements")
    dialog(page).get_by_label("Pixel size").fill("2 mm")
    assert serious_faults(page) == []
    button(dialog(page), "Export").click()
    with page.expect_download() as download:
        link(page, "Download").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        (row,) = csv.DictReader(archive.read("objects.csv").decode("utf-8-sig").splitlines())
    assert (row["image"], float(row["real_area"])) == ("wanted.png", 4 * int(row["area"]))


def test_a_dropped_zip_survives_a_lost_request_and_options_apply(site, project, page):
    content, centres = spots(0)
    packed = BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.png", content)
        archive.writestr("a_mask.png", png(np.uint8(spot_mask(*centres) * 255)))
    page.route("**/files", lambda route: route.abort(), times=1)

    drop(page, {"set.zip": packed.getvalue()})
    button(page, "Options").click()
    dialog(page).get_by_label("Labels", exact=True).select_option("box")
    button(page, "Import").click()
    expect(figure(page, "Images labelled")).to_have_text("1")
    counts = site.api.get(f"/api/projects/{project['id']}").json()["counts"]
    assert (counts["weak"], counts["masks"]) == (1, 0)


def test_an_import_of_nothing_usable_fails_with_the_reason(page):
    drop(page, {"broken.png": b"no picture"})
    button(page, "Import").click()
    expect(dialog(page).get_by_role("alert").filter(has_text="Import failed")).to_contain_text("broken.png")
    expect(page.get_by_role("group", name="Files left out")).to_contain_text("not a readable")


def test_the_plan_is_shown_first_and_can_be_changed_and_the_import_undone(
    site, project, page, serious_faults
):
    content, centres = spots(0)
    drop(page, {"a.png": content, "a_mask.png": png(np.uint8(~spot_mask(*centres) * 255))})
    expect(page.get_by_role("group", name="Files left out")).to_contain_text("--background 255")
    dialog(page).get_by_label("Background value").fill("255")
    expect(page.get_by_role("img", name="a.png with its labels")).to_be_visible()
    dialog(page).get_by_label("Name for object").fill("mole")
    assert serious_faults(page) == []
    assert site.api.get(f"/api/projects/{project['id']}/images").json()["items"] == []
    button(page, "Import").click()
    expect(dialog(page)).to_contain_text("New classes: mole.")
    button(page, "Undo this import").click()
    button(page, "Undo the import").click()
    expect(dialog(page)).to_contain_text("1 image went to the trash")
    assert site.api.get(f"/api/projects/{project['id']}/images").json()["items"] == []
