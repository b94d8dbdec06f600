"""A clip in the editor, carried on by the real model."""

import numpy as np
from playwright.sync_api import expect

from tests.browser.editor import Job, block, pixels_of
from tests.browser.pages import HEIGHT, WIDTH
from tests.support.media import video

COUNT = 6


def square(index):
    return 60 + 8 * index, 80, 140 + 8 * index, 160


def test_a_clip_is_carried_corrected_finished_and_reviewed(site, open_page, serious_faults, tmp_path):
    job = Job(site, open_page, images=0)
    frames = np.full((COUNT, HEIGHT, WIDTH, 3), 40, np.uint8)
    for index in range(COUNT):
        frames[index][block(*square(index))] = (230, 160, 60)
    upload = {"file": ("clip.mp4", video(tmp_path / "clip.mp4", frames))}
    added = site.api.post(f"/api{job.path}/images", files=upload, data={"frame_step": 1})
    job.ids = [image["id"] for image in added.json()["images"]]

    editor = job.open(None)
    page, status = editor.page, editor.page.get_by_test_id("frame-status")
    expect(page.get_by_test_id("frame-number")).to_have_text(f"1 / {COUNT}")
    colleague = job.open(3, person=site.new_person(job.project, "reviewer"))
    expect(colleague.page.get_by_test_id("other-person")).to_contain_text(job.person.username)

    editor.box(*square(0))
    editor.press("t")
    expect(status).to_contain_text("Reached the end", timeout=180_000)
    editor.ready(job.ids[-1]).shows("suggested")
    colleague.shows("suggested")
    assert serious_faults(page) == []

    # The wheel moves, and with Ctrl zooms. The view and the selected object stay.
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    view = editor.view
    page.mouse.wheel(0, -100)
    assert editor.ready(job.ids[-2]).view == view
    expect(editor.objects).to_have_attribute("data-chosen", "true")
    editor.press("Home", "Shift+I", ".", "Enter")
    expect(editor.notice).to_contain_text("1 suggestion accepted")
    strip = page.get_by_test_id("strip")
    strip.click(position={"x": strip.bounding_box()["width"] * 4.5 / COUNT, "y": 10})
    editor.ready(job.ids[4]).press("Shift+Delete")
    expect(editor.notice).to_contain_text("2 suggestions removed")
    editor.press("a")
    expect(page.get_by_role("dialog")).to_contain_text("2 frames with nothing marked")
    editor.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    # Drawn again, it is the same object, and is carried on from here.
    editor.box(*square(4))
    editor.press("t")
    editor.ready(job.ids[-1]).shows("suggested")
    expect(status).to_contain_text("Reached the end")
    editor.press("a")
    expect(page.get_by_text("Nothing more to label")).to_be_visible()
    expect(editor.warnings).to_have_count(0)
    stored = [job.objects(index) for index in range(COUNT)]
    assert len({item["track"] for objects in stored for item in objects}) == 1
    for index, (item,) in enumerate(stored):
        found, true = pixels_of(item), block(*square(index))
        assert (item["state"], job.state(index)) == ("confirmed", "complete")
        assert (found & true).sum() > 0.8 * (found | true).sum()

    page.get_by_role("button", name="Undo “Finish”").click()
    expect(editor.notice).to_contain_text("was undone")
    assert {job.state(index) for index in range(COUNT)} == {"started"}
    editor.seen().press("a")
    expect(page.get_by_text("Nothing more to label")).to_be_visible()

    colleague.page.goto(f"{job.path}/label?mode=review")
    colleague.ready(job.ids[0]).press("a")
    expect(colleague.page.get_by_text("Nothing more to review")).to_be_visible()
    assert {job.state(index) for index in range(COUNT)} == {"accepted"}
