"""Is it good enough, and what next? The versions are stored directly, since training them takes minutes."""

import re
import secrets
from contextlib import closing

import pytest
from playwright.sync_api import expect

from fewmask_ml.masks import encode
from fewmask_server.database import Database
from fewmask_server.images.tables import Image
from fewmask_server.models.service import add_version, promote
from fewmask_server.models.tables import ImageScoreRow, VersionRow
from tests.browser.editor import block
from tests.browser.pages import add_spots, button, dialog, fill, link

STOCK_IOU = 0.8


def checked_version(project, method, masks, iou):
    score = {"slot": "box", "basis": "held-out", "images": 12, "iou": iou, "stock_iou": STOCK_IOU}
    verdict = {"rival": "sam", "rival_iou": STOCK_IOU, "passed": True, "reason": "It beat stock SAM."}
    return VersionRow(
        project_id=project["id"],
        method=method,
        token=secrets.token_hex(16),
        info={"class_ids": [1], "settings": {}, "training": {}},
        class_ids=[1],
        scores=[score | verdict],
        unchecked=False,
        masks=masks,
        masked_images=masks,
        weak_labels=0,
        size_bytes=1,
    )


@pytest.fixture
def page(site, open_page):
    project = site.new_project("spot")
    worst, *_ = add_spots(site, project, 2, labelled=2)
    with closing(Database(f"sqlite:///{site.data}/fewmask.db")) as database, database.write() as session:
        for trained in [("prompt", 20, 0.85), ("box-guided", 30, 0.82), ("prompt", 40, 0.912)]:
            add_version(session, checked_version(project, *trained))
        for name in ("box-guided-2", "prompt-3"):
            promote(session, project["id"], name, ["box"])
        image = session.get(Image, worst)
        image.held_out, image.dispute = True, 0.9
        masks = {"truth": encode(block(0, 0, 200, 240)), "predicted": encode(block(100, 0, 300, 240))}
        scored = {"model": "prompt-3", "slot": "box", "labels": "", "iou": 1 / 3, **masks}
        session.add(ImageScoreRow(image_id=worst, project_id=project["id"], **scored))
    return open_page(site.new_person(project), f"/projects/{project['id']}/training?tab=models")


def test_the_page_shows_scores_the_curve_the_worst_images_and_the_disputed(page, serious_faults):
    expect(page.get_by_role("group", name="When you draw a box")).to_contain_text("91.2")
    expect(page.get_by_role("row", name="box-guided-2")).to_contain_text("82.0SAM 80.0")

    curve = page.get_by_role("img", name="Score against the number of confirmed masks")
    assert curve.locator("title").first.text_content() == "Your prompt models, 20: 85"
    assert [len(line.get_attribute("points").split()) for line in curve.locator("polyline").all()] == [
        2,
        1,
        3,
    ]

    worst = page.get_by_role("link", name="spots-000.png")
    expect(worst).to_contain_text("33.3")
    missed, agreed, added = worst.locator("canvas").evaluate(
        """canvas => [50, 150, 250].map(x =>
            [...canvas.getContext("2d").getImageData(x * canvas.width / 320, 100, 1, 1).data.slice(0, 3)])"""
    )
    assert (missed.index(max(missed)), min(agreed), added.index(max(added))) == (2, 255, 0)
    assert serious_faults(page) == []

    page.get_by_role("tab", name="Progress").click()
    link(page, "See them").click()
    expect(page.get_by_test_id("tile")).to_contain_text(["spots-000.png"])


def test_rolling_back_and_erasing_say_what_they_will_do_and_do_that(page):
    button(page, "Roll back").click()
    page.get_by_role("menuitem", name="When you draw a box: from prompt-3 back to box-guided-2").click()
    expect(page.get_by_role("group", name="When you draw a box")).to_contain_text("box-guided-2")

    button(page, "Erase old versions").click()
    expect(dialog(page)).to_contain_text("That keeps every version.")
    fill(page, Versions_to_keep="0")
    expect(dialog(page)).to_contain_text("This erases prompt-3, prompt-1, and frees 2 bytes.")
    fill(page, Versions_to_keep="1")
    expect(dialog(page)).to_contain_text("This erases prompt-1, and")
    button(page, "Erase").click()
    expect(button(page, "prompt-1")).to_have_count(0)
    expect(button(page, "prompt-3")).to_be_visible()


def test_a_preset_and_a_setting_reach_the_training_request(page):
    page.get_by_label("Method").select_option("pnl")
    button(page, "Advanced").click()
    page.get_by_label("Preset").select_option("paper")
    expect(page.get_by_label("student_lambda")).to_have_value("0.5")
    expect(page.get_by_label("student_lambda")).to_have_accessible_description(re.compile("Between 0 and 1"))
    page.get_by_label("teacher_epochs").clear()
    page.get_by_label("radius", exact=True).fill("10")
    page.get_by_label("psm", exact=True).select_option("false")
    page.route("**/train", lambda route: route.abort())
    with page.expect_request("**/train") as asked:
        button(page, "Train").click()
    sent = asked.value.post_data_json
    assert (sent["preset"], sent["settings"]) == (
        "paper",
        {"psm": False, "radius": 10, "teacher_epochs": None},
    )
