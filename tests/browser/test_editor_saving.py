"""No lost work."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor, Job, block, guess, masked, pixels_of
from tests.browser.pages import button, dialog, link
from tests.browser.site import PASSWORD

KEPT = "Kept in this browser"


@pytest.fixture
def job(site, open_page):
    return Job(site, open_page, images=2)


def paint(editor, x):
    editor.press("b")
    editor.drag((x, 100), (x, 140))
    editor.press("Enter")


def lefts(objects):
    return [int(np.argwhere(pixels_of(item))[:, 1].min()) for item in objects]


@pytest.mark.parametrize("reopened", ["/", "{job.path}/label/{job.ids[1]}"])
def test_work_survives_a_tab_closed_at_once_even_for_an_image_never_opened_again(job, reopened):
    editor = job.open()
    # A closing page's last request escapes Playwright's routes, and would leave nothing to recover.
    editor.page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")
    paint(editor, 50.5)
    expect(editor.save_state).to_have_text("Saving")
    context = editor.page.context
    editor.page.close()
    assert job.objects() == []

    page = context.new_page()
    with context.expect_event(
        "response", lambda reply: reply.url.endswith("/annotation") and reply.request.method == "PUT"
    ):
        page.goto(reopened.format(job=job))
    assert lefts(job.objects()) == [43]


def test_an_open_polygon_survives_a_reload(job):
    editor = job.open()
    editor.press("p")
    editor.click((20, 20), (100, 20), (100, 80), (20, 80))
    editor.page.reload()
    editor.shows("confirmed")
    editor.saved()
    assert [pixels_of(item).sum() for item in job.objects()] == [80 * 60]


def test_a_closed_tabs_work_is_sent_by_a_tab_that_has_the_same_image_open(job):
    closing = job.open()
    staying = Editor(closing.page.context.new_page())
    staying.page.goto(closing.page.url)
    staying.ready()
    closing.page.evaluate("() => { window.fetch = () => new Promise(() => {}); }")
    paint(closing, 50.5)
    expect(staying.save_state).to_have_text("Saving")
    closing.page.close()
    expect(staying.save_state).to_have_text("Saved")
    staying.shows("confirmed")
    assert lefts(job.objects()) == [43]


def test_unsent_work_shows_on_other_pages_and_at_sign_out(job):
    editor = job.open()
    page = editor.page
    page.route("**/annotation", lambda route: route.abort())
    paint(editor, 50.5)
    link(page, "Back to the images").click()
    expect(page.get_by_test_id("tile")).to_have_count(2)
    button(page, KEPT).click()
    expect(dialog(page)).to_contain_text("spots-000.png")
    button(page, f"Menu for {job.person.username}").click()
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_text("Your work on 1 image has not reached the server")).to_be_visible()
    button(page, "Cancel").click()
    page.unroute("**/annotation")
    expect(editor.save_state).to_have_count(0)
    assert lefts(job.objects()) == [43]


def test_work_survives_a_dropped_network(job):
    editor = job.open()
    editor.page.context.set_offline(True)
    paint(editor, 50.5)
    expect(editor.save_state).to_have_text(KEPT)
    paint(editor, 100.5)
    editor.page.context.set_offline(False)
    expect(editor.save_state).to_have_text("Saved")
    assert lefts(job.objects()) == [43, 93]


def test_a_save_whose_reply_is_lost_is_neither_a_conflict_nor_doubled(job):
    editor = job.open()

    def lose_reply(route):
        if route.request.method != "PUT":
            return route.continue_()
        route.fetch()
        return route.abort()

    editor.page.route("**/annotation", lose_reply)
    paint(editor, 50.5)
    expect(editor.save_state).to_have_text(KEPT)
    editor.press("Control+z")
    paint(editor, 100.5)
    editor.page.unroute_all(behavior="wait")
    editor.saved()
    assert (lefts(job.objects()), job.annotation()["revision"]) == ([93], 2)
    expect(editor.warnings).to_have_count(0)


def test_work_survives_an_expired_sign_in(job):
    editor = job.open()
    # Any request may bring the dialog up, so the stroke is begun first.
    editor.press("b")
    editor.drag((50.5, 100), (50.5, 140), release=False)
    editor.page.request.post("/api/auth/sign-out", headers={"X-Fewmask": "1"})
    editor.page.mouse.up()
    editor.page.get_by_role("dialog").locator("[type=password]").fill(PASSWORD)
    assert job.objects() == []
    button(editor.page, "Sign in").click()
    expect(editor.save_state).to_have_text("Saved")
    assert lefts(job.objects()) == [43]


def test_work_survives_a_server_restart(job, site):
    editor = job.open()
    site.stop()
    try:
        paint(editor, 50.5)
        expect(editor.save_state).to_have_text(KEPT)
    finally:
        site.start()
    expect(editor.save_state).to_have_text("Saved")
    assert lefts(job.objects()) == [43]


def test_work_survives_its_class_being_deleted(job, site):
    editor = job.open()
    site.api.delete(f"/api{job.path}/classes/1")
    paint(editor, 50.5)
    expect(editor.notice).to_contain_text("A class was deleted")
    expect(editor.objects).to_contain_text("Deleted class")
    editor.page.reload()
    button(editor.page, "Move to smear").click()
    editor.saved()
    assert (lefts(job.objects()), job.objects()[0]["class_id"]) == ([43], 2)


def test_two_people_on_one_image_both_keep_their_work(job):
    job.store(masked("shared", (200, 20, 260, 60)))
    mine, theirs = job.open(), job.open(person=job.site.new_person(job.project, "annotator"))
    expect(theirs.notice).to_contain_text(f"{job.person.username} has this image open too")
    paint(theirs, 100.5)
    theirs.saved()
    paint(mine, 50.5)
    mine.shows("confirmed", "confirmed", "confirmed")
    mine.saved()
    assert lefts(job.objects()) == [200, 93, 43]

    mine.press("Control+z")
    mine.saved()
    assert lefts(job.objects()) == [200, 93]

    job.store(masked("shared", (210, 20, 260, 60)))
    mine.press("Escape", ".", "2")
    mine.saved()
    assert [(item["id"], item["class_id"]) for item in job.objects()] == [("shared", 2)]
    assert lefts(job.objects()) == [210]
    expect(mine.warnings).to_have_count(0)
    expect(theirs.page.get_by_test_id("other-person")).to_have_text(f"{job.person.username} has it open")


def test_nothing_here_does_not_finish_what_a_colleague_has_begun(job):
    editor = job.open()
    job.store(masked("theirs", (200, 20, 260, 60)))
    editor.press("x")
    expect(editor.warnings).to_contain_text("spots-000.png: It was not finished")
    paint(editor.ready(job.ids[1]), 50.5)
    button(editor.warnings, "Open the image").click()
    editor.ready(job.ids[0]).shows("confirmed")
    assert job.state() == "started"


def test_a_refused_save_says_why_and_goes_through_once_it_can(job, site):
    editor = job.open()
    site.api.delete(f"/api/images/{job.ids[0]}")
    paint(editor, 50.5)
    button(editor.page, "Not saved").click()
    expect(editor.page.get_by_text("Your work is kept in this browser")).to_be_visible()
    site.api.post(f"/api{job.path}/trash/restore", json={"image_ids": job.ids[:1]})
    button(editor.page, "Try now").click()
    expect(editor.save_state).to_have_text("Saved")
    assert lefts(job.objects()) == [43]


def test_a_late_reply_never_overwrites_a_newer_one_or_lands_on_another_image(job):
    editor = job.open()
    editor.model.holds = True
    editor.box(40, 40, 120, 120)
    editor.resize((120, 120), (160, 160))
    editor.press("Escape")
    editor.box(200, 40, 260, 100)
    editor.press("Enter", "f")
    editor.ready(job.ids[1])
    first, resized, other = editor.model.held
    for reply in (resized, first, other):
        with editor.page.expect_event("requestfinished", lambda request: request.url.endswith("/predict")):
            reply()
    editor.shows()
    editor.press("d")
    editor.shows("suggested", "suggested")
    editor.saved()
    assert np.array_equal(pixels_of(job.objects()[0]), block(40, 40, 160, 160))
    assert job.objects(1) == []


def test_a_mask_that_nobody_saw_is_never_confirmed(job):
    job.store(masked("drawn", (200, 20, 260, 60)), guess("hidden", (200, 100, 260, 160)))
    editor = job.open()
    editor.model.holds = True
    editor.box(40, 40, 120, 120)
    editor.press("Enter", "a")
    expect(editor.notice).to_contain_text("still on its way")
    editor.model.held.pop()()
    editor.shows("confirmed", "suggested", "suggested")
    editor.press(".", ".", "h", "a")
    expect(editor.notice).to_contain_text("were hidden")

    editor.press(".", "k")
    editor.click((270.5, 40.5))
    editor.press("f")
    editor.ready(job.ids[1])
    with editor.page.expect_event("requestfinished", lambda request: request.url.endswith("/predict")):
        editor.model.held.pop()()
    editor.saved()
    assert [item["state"] for item in job.objects()] == ["confirmed", "suggested", "suggested"]
    assert np.array_equal(pixels_of(job.objects()[0]), block(200, 20, 260, 60))
    assert job.objects()[0]["points"] == []


def test_a_slow_image_never_replaces_the_one_asked_for_after_it(site, open_page):
    job = Job(site, open_page, images=5)
    editor = job.open()
    held = []
    editor.page.route(f"**/images/{job.ids[3]}/view*", lambda route: held.append(route))
    for image_id in job.ids[1:3]:
        editor.press("f")
        editor.ready(image_id)
    editor.press("f")
    expect(editor.page.get_by_label("Opening the image")).to_be_visible()
    editor.wait_until(lambda: held)
    editor.press("f")
    editor.ready(job.ids[4])
    with editor.page.expect_event("requestfinished", lambda request: "/view" in request.url):
        held[0].continue_()
    paint(editor, 50.5)
    editor.saved()
    assert (editor.image_id, lefts(job.objects(4))) == (job.ids[4], [43])
