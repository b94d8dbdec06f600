import json
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.editor import MODEL, Editor, Job, block, guess, masked, pixels_of
from tests.browser.pages import button, spot_mask, spots


@pytest.fixture
def job(site, open_page):
    return Job(site, open_page)


def provenance(objects):
    return [(item["state"], item["origin"], item["model"]) for item in objects]


def test_stock_sam_answers_a_box_and_a_click_and_the_work_is_there_after_a_reload(job, open_page):
    editor = Editor(open_page(job.person, f"{job.path}/label")).ready()
    (x, y), second = spots(0)[1]
    editor.box(x - 33, y - 33, x + 33, y + 33)
    expect(editor.objects).to_have_attribute("data-state", "suggested", timeout=180_000)
    editor.press("Enter", "k")
    editor.click(second)
    editor.shows("confirmed", "suggested")
    editor.press("n")
    editor.saved()
    editor.page.reload()
    editor.shows("confirmed", "confirmed")

    assert provenance(job.objects()) == [("confirmed", "accepted", "sam")] * 2
    for item, centre in zip(job.objects(), [(x, y), second], strict=True):
        found, truth = pixels_of(item), spot_mask(centre)
        assert (found & truth).sum() / (found | truth).sum() > 0.85
    assert not job.annotation()["complete"]


def test_clicks_correct_a_suggestion_and_can_be_taken_back(job):
    editor = job.open()
    editor.box(40, 40, 120, 120)
    editor.shows("suggested")
    editor.click((60.5, 60.5), button="right")
    editor.answered()
    editor.page.keyboard.down("Alt")
    editor.click((100.5, 100.5))
    editor.page.keyboard.up("Alt")
    editor.answered()
    editor.click((140.5, 60.5))
    editor.saved()
    assert job.objects()[0]["points"] == [[60.5, 60.5, 0], [100.5, 100.5, 0], [140.5, 60.5, 1]]

    editor.press("Control+z")
    editor.saved()
    # The mask is known to be corrected even after a reload.
    editor.page.reload()
    editor.ready().press("Enter")
    editor.saved()
    (item,) = job.objects()
    assert provenance([item]) == [("confirmed", "corrected", MODEL)]
    expected = block(40, 40, 120, 120) & ~block(50, 50, 70, 70) & ~block(90, 90, 110, 110)
    assert np.array_equal(pixels_of(item), expected)


def test_a_click_corrects_an_imported_or_painted_mask_and_it_stays_a_label(job):
    stored = [
        masked("a", (20, 20, 80, 80), origin="imported"),
        masked("b", (120, 20, 180, 80), origin="drawn"),
    ]
    job.store(*stored)
    editor = job.open()
    for item, x in zip(stored, (50.5, 150.5), strict=True):
        editor.click((x, 50.5), button="right")
        editor.answered()
        editor.press("Escape")
        assert json.loads(editor.model.requests[-1]["mask"]) == item["mask"]
    editor.saved()
    assert provenance(job.objects()) == [("confirmed", "corrected", MODEL)] * 2
    assert [pixels_of(item).sum() for item in job.objects()] == [60 * 60 - 20 * 20] * 2


def test_clicks_made_before_the_last_answer_all_count(job):
    job.store(masked("a", (20, 20, 120, 80), origin="imported"))
    editor = job.open()
    editor.model.holds = True
    editor.click((40.5, 50.5), (70.5, 50.5), (100.5, 50.5), button="right")
    editor.wait_until(lambda: editor.model.held)
    editor.model.release()
    editor.saved()
    holes = [block(x, 40, x + 20, 60) for x in (30, 60, 90)]
    assert np.array_equal(pixels_of(job.objects()[0]), block(20, 20, 120, 80) & ~np.any(holes, axis=0))
    editor.press("Control+z")
    editor.saved()
    assert np.array_equal(pixels_of(job.objects()[0]), block(20, 20, 120, 80) & ~holes[0] & ~holes[1])


def test_a_click_just_after_resizing_a_box_corrects_the_new_boxs_mask(job):
    editor = job.open()
    editor.box(40, 40, 120, 120)
    editor.shows("suggested")
    editor.model.holds = True
    editor.resize((120, 120), (160, 160))
    editor.click((60.5, 60.5), button="right")
    editor.wait_until(lambda: editor.model.held)
    editor.model.release()
    editor.saved()
    assert np.array_equal(pixels_of(job.objects()[0]), block(40, 40, 160, 160) & ~block(50, 50, 70, 70))


def test_a_correction_that_fails_leaves_no_point_against_the_mask(job):
    job.store(masked("a", (20, 20, 80, 80)))
    before = job.objects()
    editor = job.open()
    editor.page.route("**/predict", lambda route: route.abort())
    editor.click((50.5, 50.5), button="right")
    expect(editor.notice).to_contain_text("cannot be reached")
    editor.saved()
    assert job.objects() == before


def test_a_click_that_fails_does_not_take_the_one_before_it_along(job):
    job.store(masked("a", (20, 20, 60, 40)))
    editor = job.open()
    editor.model.holds = True
    editor.click((30.5, 30.5), (50.5, 30.5), button="right")
    editor.wait_until(lambda: editor.model.held)
    editor.model.release()
    expect(editor.notice).to_contain_text("would remove the whole mask")
    editor.saved()
    assert np.array_equal(pixels_of(job.objects()[0]), block(40, 20, 60, 40))


def test_select_moves_and_resizes_a_box_and_removes_a_point(job):
    job.store({"id": "a", "class_id": 1, "box": [40, 40, 120, 120], "points": [[60.5, 60.5, 0]]})
    editor = job.open()
    editor.press("v")
    editor.drag((90, 90), (110, 100))
    editor.drag((140, 130), (160, 170))
    editor.press("ArrowLeft")
    editor.click((60.5, 60.5))
    editor.saved()
    (item,) = job.objects()
    assert (item["box"], item["points"]) == ([59, 50, 159, 170], [])
    assert np.array_equal(pixels_of(item), block(59, 50, 159, 170))


def test_polygon_brush_and_eraser_draw_exactly_and_each_is_one_undo_step(job):
    editor = job.open()
    editor.press("p")
    editor.click((20, 20), (100, 20), (150, 150))
    editor.press("Backspace")
    editor.click((100, 80), (20, 80), (20, 20))
    editor.shows("confirmed")
    editor.press("e", *"[" * 12)
    editor.drag((10.5, 50.5), (60.5, 50.5), (110.5, 50.5))
    editor.press("Enter", "b", "]", "]")
    editor.drag((200.5, 100.5), (220.5, 100.5))
    editor.drag((200.5, 150.5), (220.5, 150.5), release=False)
    editor.press("Escape")
    editor.page.mouse.up()
    editor.saved()
    first, second = job.objects()
    assert np.array_equal(pixels_of(first), block(20, 20, 100, 80) & ~block(0, 50, 320, 51))
    assert np.array_equal(pixels_of(second), block(199, 99, 222, 102))
    assert provenance([first, second]) == [("confirmed", "drawn", None)] * 2

    editor.press("Control+z", "Control+z")
    editor.saved()
    assert [pixels_of(item).sum() for item in job.objects()] == [80 * 60]
    editor.press("Control+Shift+z", "Control+Shift+z")
    editor.saved()
    assert job.objects() == [first, second]


def test_undo_brings_back_a_cancelled_polygon_in_its_turn(job):
    job.store(masked("a", (20, 20, 60, 80)))
    editor = job.open()
    editor.press(".", "p")
    editor.click((60, 20), (100, 20), (100, 80))
    editor.press("Escape")
    expect(editor.notice).to_contain_text("Undo")
    expect(button(editor.page, "Undo")).to_be_enabled()
    editor.press("Escape", "b")
    editor.click((200, 200))
    editor.shows("confirmed", "confirmed")

    editor.press("Control+z", "Control+z")
    editor.click((60, 80))
    editor.press("Enter")
    editor.saved()
    (item,) = job.objects()
    assert np.array_equal(pixels_of(item), block(20, 20, 100, 80))


def test_painting_on_a_suggestion_confirms_it_as_corrected(job):
    job.store(guess("a", (20, 20, 80, 80)))
    editor = job.open()
    editor.press("e")
    editor.click((20, 20))
    editor.saved()
    assert provenance(job.objects()) == [("confirmed", "corrected", MODEL)]


def test_class_hide_and_delete(job):
    job.store(*(masked(name, (x, 20, x + 40, 60)) for name, x in (("a", 20), ("b", 80), ("c", 140))))
    editor = job.open()
    editor.press(".", "2", ".", "h", "Delete")
    editor.click((160, 40))
    editor.press("Delete")
    editor.saved()
    assert [(item["id"], item["class_id"]) for item in job.objects()] == [("a", 2), ("b", 1)]
    expect(button(editor.page, "Show spot")).to_be_visible()
    editor.press("Control+z", "Control+z")
    editor.saved()
    assert [item["class_id"] for item in job.objects()] == [1, 1, 1]


def colour_at(editor, position):
    ((x, y),) = editor.on_screen(position)
    shot = editor.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return Image.open(BytesIO(shot)).convert("RGB").getpixel((0, 0))


@pytest.mark.parametrize("ratio", [1, 1.25, 2])
def test_a_pixel_painted_at_800_percent_is_that_pixel_in_the_export(job, site, tmp_path, ratio):
    editor = job.open(device_scale_factor=ratio)
    editor.page.mouse.move(*editor.on_screen((101, 77))[0])
    editor.press("+", "+", "b", *"[" * 12)
    expect(editor.page.get_by_test_id("zoom")).to_have_text("800%")
    picture = Image.open(BytesIO(spots(0)[0]))
    assert colour_at(editor, (110.5, 70.5)) == picture.getpixel((110, 70))

    editor.click((110.15, 70.85), (112.85, 73.15))
    editor.press("a")
    editor.saved()
    with site.client() as client:
        client.project(job.project["name"]).export(tmp_path, "masks")
    assert np.argwhere(Image.open(tmp_path / "spots-000.png")).tolist() == [[70, 110], [73, 112]]
    editor.page.mouse.move(0, 0)
    assert colour_at(editor, (110.5, 70.5)) != picture.getpixel((110, 70))
    assert colour_at(editor, (111.5, 70.5)) == picture.getpixel((111, 70))


def test_the_wheel_zooms_at_the_cursor_and_space_pans_without_drawing(job):
    editor = job.open()
    fitted = editor.view
    (anchor,) = editor.on_screen((100, 100))
    editor.page.mouse.move(*anchor)
    editor.page.mouse.wheel(0, -300)
    expect(editor.page.get_by_test_id("zoom")).not_to_have_text(f"{round(fitted[0] * 100)}%")
    assert editor.on_screen((100, 100))[0] == pytest.approx(anchor, abs=1)

    editor.page.keyboard.down("Space")
    editor.drag((100, 100), (120, 110))
    editor.page.keyboard.up("Space")
    moved = anchor[0] + 20 * editor.view[0], anchor[1] + 10 * editor.view[0]
    assert editor.on_screen((100, 100))[0] == pytest.approx(moved, abs=1)
    editor.press("z")
    assert editor.view == fitted
    editor.shows()


def test_a_finger_and_a_pen_draw_and_two_fingers_zoom(job):
    editor = job.open(has_touch=True)
    device = editor.page.context.new_cdp_session(editor.page)

    def touch(*steps):
        points = [editor.on_screen(*step) for step in steps]
        for kind, fingers in zip(["Start", *["Move"] * (len(steps) - 1), "End"], [*points, []], strict=True):
            fingers = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(fingers)]
            device.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})

    touch([(40, 40)], [(80, 80)], [(120, 100)])
    editor.shows("suggested")
    scale = editor.view[0]
    touch([(150, 150), (190, 150)], [(140, 150), (200, 150)], [(130, 150), (210, 150)])
    assert editor.view[0] == pytest.approx(2 * scale, rel=0.02)

    editor.press("z")
    pen = {"pointerType": "pen", "button": "left", "clickCount": 1}
    path = editor.on_screen((200, 40), (260, 90), (260, 90))
    for kind, (x, y) in zip(("Pressed", "Moved", "Released"), path, strict=True):
        device.send("Input.dispatchMouseEvent", {"type": f"mouse{kind}", "x": x, "y": y, **pen})
    # With a pen in use, a palm draws nothing.
    touch([(40, 150)], [(80, 190)], [(120, 200)])
    editor.saved()
    assert [item["box"] for item in job.objects()] == [[40, 40, 120, 100], [200, 40, 260, 90]]


def test_suggestions_outlines_opacity_and_brightness_show(job):
    job.store(masked("a", (0, 0, 30, 25)), guess("b", (40, 0, 70, 25)))
    editor = job.open()
    picture = Image.open(BytesIO(spots(0)[0]))

    def tint(x):
        return np.abs(np.subtract(colour_at(editor, (x + 0.5, 12.5)), picture.getpixel((x, 12)))).sum()

    editor.page.mouse.move(*editor.on_screen((20, 12))[0])
    editor.press("+")
    editor.page.mouse.move(0, 0)
    confirmed = tint(15)
    assert confirmed > tint(55) > 0
    button(editor.page, "Display").click()
    editor.page.get_by_role("slider", name="Mask opacity").press("End")
    assert tint(15) > confirmed
    editor.page.get_by_label("Outlines only").check()
    assert tint(15) == 0
    editor.page.get_by_role("slider", name="Brightness").press("End")
    assert tint(15) > 100
