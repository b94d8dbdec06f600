"""The editor's tools for many objects, dense scenes and large photos."""

import json

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser.editor import Job, block, masked, pixels_of
from tests.browser.pages import button


def test_a_dense_scene_is_exported_as_it_is_shown(site, open_page, serious_faults, tmp_path):
    job = Job(site, open_page)
    job.store(masked("cars", (20, 140, 100, 180), class_id=2), masked("road", (0, 120, 320, 240)))
    editor = job.open()
    page = editor.page
    editor.click((200, 200))
    button(page, "Send to back").click()
    button(page, "Lock or unlock").click()
    button(page, "More tools").click()
    assert serious_faults(page) == []
    page.get_by_role("menuitem", name="Split").click()
    editor.drag((70, 130), (70, 160), (70, 190))
    editor.shows("confirmed", "confirmed", "confirmed")
    editor.press("r")
    editor.box(0, 0, 300, 200)
    editor.answered()
    editor.press("Enter", "i", *"[" * 12)
    editor.click((310.5, 10.5))
    editor.press("g")
    expect(page.get_by_role("region", name="Gaps")).to_contain_text("2,399 px")
    button(page, "Fill the gaps").click()
    expect(page.get_by_role("region", name="Gaps")).to_contain_text("No gaps")
    editor.press("Shift+R")
    editor.box(10, 10, 100, 100)
    editor.saved()

    page.reload()
    expect(page.get_by_text("1 finished region")).to_be_visible()
    expect(button(page, "Unlock spot")).to_be_visible()
    assert np.array_equal(pixels_of(job.objects()[-1]), block(0, 0, 320, 120) & ~block(310, 10, 311, 11))
    editor.ready().press("a")
    editor.saved()
    with site.client() as client:
        client.project(job.project["name"]).export(tmp_path, "masks")
    expected = np.where(block(310, 10, 311, 11), 255, 1 + block(20, 140, 100, 180))
    assert np.array_equal(Image.open(tmp_path / "spots-000.png"), expected)


def test_the_rest_is_found_in_view_thinned_out_and_measured(site, open_page, serious_faults):
    job = Job(site, open_page)
    site.api.patch(f"/api{job.path}", json={"pixel_size": "0.5 um"})
    job.store(masked("first", (140, 100, 150, 110)))
    editor = job.open()
    page = editor.page
    editor.model.look_alikes = {(20 * n, 40, 20 * n + 5 + n, 50): 0.25 + n / 15 for n in range(1, 11)}
    expect(page.get_by_test_id("minimap")).to_have_count(0)
    editor.press("l")
    expect(page.get_by_text("Suggestions: 7 of 10")).to_be_visible()
    page.get_by_label("Order of the list").select_option("Largest")
    expect(editor.objects.first).to_contain_text("150 px")
    editor.objects.nth(0).click()
    editor.objects.nth(1).click(modifiers=["Shift"])
    expect(page.get_by_role("region", name="Selection")).to_contain_text("2 objects: 72.5 µm², 290 px")
    assert serious_faults(page) == []
    editor.press("Delete")
    page.get_by_role("slider", name="Least score").press("Home")
    expect(page.get_by_text("Suggestions: 8 of 8")).to_be_visible()
    editor.press("Control+a")
    button(page, "Confirm").click()
    editor.saved()
    assert [item["state"] for item in job.objects()] == ["confirmed"] * 9

    editor.press("+", "+")
    page.get_by_test_id("minimap").click(position={"x": 1, "y": 1})
    editor.press("l")
    editor.answered()
    asked = editor.model.requests[-1]
    x0, y0, x1, y1 = json.loads(asked["view"])
    assert (x0, y0, x1 < 100, y1 < 100, len(json.loads(asked["unlike"]))) == (0, 0, True, True, 2)
