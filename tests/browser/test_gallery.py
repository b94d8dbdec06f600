"""Finding images, acting on many, and getting them back."""

import numpy as np
from playwright.sync_api import expect

from benchmarks.processes import wait_until
from tests.browser.editor import Editor
from tests.browser.pages import add_spots, button, dialog, drop, fill, link, png
from tests.support.pictures import stack


def open_gallery(site, open_page, images, labelled):
    project = site.new_project("spot", "smear")
    person = site.new_person(project)
    ids = add_spots(site, project, images, labelled)
    page = open_page(person, f"/projects/{project['id']}/images")
    return page, page.get_by_test_id("tile"), person, ids


def test_filters_combine_and_survive_a_reload(site, open_page):
    page, tiles, _, _ = open_gallery(site, open_page, 5, labelled=2)
    expect(tiles).to_have_count(5)
    expect(tiles.locator("img[src*=overlay]")).to_have_count(2)

    page.get_by_label("State").select_option("Finished")
    fill(page, Search_by_name="S-001")
    expect(tiles).to_contain_text(["spots-001.png"])
    expect(page.get_by_text("1 of 5 images")).to_be_visible()
    page.reload()
    expect(tiles).to_have_count(1)
    expect(page.get_by_label("Search by name")).to_have_value("S-001")

    page.get_by_label("Class", exact=True).select_option("smear")
    link(page, "Clear the filters").click()
    expect(tiles).to_have_count(5)
    expect(page.get_by_label("Search by name")).to_have_value("")
    page.get_by_label("Show only").select_option("For a second look")
    expect(page.get_by_text("No image matches")).to_be_visible()


def test_images_are_selected_from_the_keyboard_assigned_and_sent_back(site, open_page, serious_faults):
    page, tiles, person, ids = open_gallery(site, open_page, 4, labelled=3)
    tiles.first.get_by_role("link").focus()
    for key in ["Space", "ArrowRight", "ArrowRight", "Shift+Space"]:
        page.keyboard.press(key)
    expect(page.get_by_text("3 selected")).to_be_visible()
    assert serious_faults(page) == []
    button(page, "Assign").click()
    page.get_by_label("Person").select_option(person.username)
    button(dialog(page), "Assign").click()
    expect(tiles.filter(has_text=f"for {person.username}")).to_have_count(3)

    page.get_by_label("Select spots-001.png").click()
    button(page, "Send back").click()
    fill(page, What_needs="The edge is off")
    button(dialog(page), "Send back").click()
    expect(tiles.nth(1)).to_contain_text("The edge is off")
    states = [site.api.get(f"/api/images/{each}").json()["state"] for each in ids]
    assert states == ["complete", "rejected", "complete", "unlabelled"]

    for index in (0, 1):
        page.get_by_label(f"Select spots-00{index}.png").click()
    button(page, "Accept").click()
    button(dialog(page), "Accept").click()
    expect(page.get_by_text("1 image changed. It did not apply to the rest.")).to_be_visible()
    expect(tiles.first).to_contain_text("Accepted")


def test_deleting_all_that_match_can_be_undone_and_erasing_cannot(site, open_page, serious_faults):
    page, tiles, _, _ = open_gallery(site, open_page, 5, labelled=2)
    page.get_by_label("State").select_option("Untouched")
    expect(tiles).to_have_count(3)

    def delete_all():
        tiles.first.get_by_role("checkbox").click()
        button(page, "Select all 3").click()
        expect(page.get_by_text("3 selected")).to_be_visible()
        button(page, "Delete").click()
        button(dialog(page), "Delete").click()
        expect(tiles).to_have_count(0)

    delete_all()
    button(page, "Undo").click()
    expect(tiles).to_have_count(3)
    delete_all()

    link(page, "Trash").click()
    button(page, "Restore 3 images").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    page.go_back()
    delete_all()

    link(page, "Trash").click()
    button(page, "Restore spots-004.png").click()
    expect(button(page, "Restore spots-004.png")).to_have_count(0)
    assert serious_faults(page) == []
    button(page, "Empty the trash").click()
    expect(button(page, "Erase for good")).to_be_disabled()
    fill(page, Type="erase")
    button(page, "Erase for good").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    link(page, "Images").click()
    expect(tiles).to_contain_text(["spots-000.png", "spots-001.png", "spots-004.png"])
    expect(tiles).to_have_count(3)


def test_a_long_gallery_keeps_few_tiles_its_place_and_its_selection(site, open_page):
    page, tiles, _, (first,) = open_gallery(site, open_page, 1, labelled=0)
    expect(tiles).to_have_count(1)
    dot = png(np.zeros((8, 8), np.uint8))
    drop(page, {f"z{number:03}.png": dot for number in range(300)})
    button(page, "Import").click()
    button(page, "Done").click()
    expect(page.get_by_text("301 images")).to_be_visible()

    page.get_by_label("Order").select_option("By name")
    page.get_by_label("Select spots-000.png").click()
    button(page, "Select all 301").click()
    expect(page.get_by_text("301 selected")).to_be_visible()
    page.get_by_label("Select z000.png").click()
    expect(page.get_by_text("300 selected")).to_be_visible()
    work = {"revision": 0, "objects": [{"id": "a", "class_id": 1, "box": [1, 1, 9, 9]}]}
    site.api.put(f"/api/images/{first}/annotation", json=work)
    button(page, "Assign").click()
    button(dialog(page), "Assign").click()
    expect(page.get_by_text("299 images changed. Left alone")).to_be_visible()

    def scrolled_to_the_end():
        page.mouse.wheel(0, 100_000)
        return tiles.filter(has_text="z299.png").count()

    wait_until(scrolled_to_the_end, 60, "the last tile", pause=0.2)
    expect(tiles.last).to_contain_text("z299.png")
    assert tiles.count() < 60

    tiles.last.get_by_role("link").click()
    Editor(page).ready()
    page.reload()
    Editor(page).ready()
    link(page, "Back to the images").click()
    expect(tiles.filter(has_text="z299.png")).to_be_in_viewport()


def test_a_sequence_is_one_card_that_opens_where_the_work_is(site, open_page, serious_faults):
    project = site.new_project("spot")
    first = site.add_image(project, "cells.tif", stack(3))
    add_spots(site, project, 1, 0)
    site.api.put(f"/api/images/{first}/annotation", json={"revision": 0, "objects": [], "complete": True})
    page = open_page(site.new_person(project), f"/projects/{project['id']}/images")
    card = page.get_by_test_id("tile").filter(has_text="cells.tif")
    expect(page.get_by_text("1 image and 1 sequence with 3 frames")).to_be_visible()
    expect(card).to_contain_text("1 finished")
    expect(card.get_by_role("link")).to_have_attribute("href", f"/projects/{project['id']}/label/{first + 1}")
    assert serious_faults(page) == []

    page.get_by_label("Select cells.tif").click()
    button(page, "Delete").click()
    button(dialog(page), "Delete").click()
    expect(card).to_have_count(0)
    page.goto(f"/projects/{project['id']}/trash")
    button(page, "Restore cells.tif").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
