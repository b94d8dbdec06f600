"""From one image to the next: the queue, quick pass, review, history, and a newcomer's first steps."""

from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.editor import MODEL, Editor, Job, PlainModel, guess, masked
from tests.browser.pages import button, link, spots


def test_finishing_marks_an_image_complete_and_skipping_does_not(site, open_page):
    job = Job(site, open_page, images=3)
    editor = job.open(None)
    seen = []

    def go_on(*keys):
        seen.append(job.ids.index(editor.image_id))
        editor.press(*keys)
        editor.moved_on_from(job.ids[seen[-1]])

    editor.press("a")
    expect(editor.notice).to_contain_text("Nothing is marked")
    editor.box(40, 40, 120, 120)
    editor.shows("suggested")
    editor.press("x")
    expect(editor.notice).to_contain_text("has marked objects")
    go_on("a")
    go_on("x")
    editor.box(40, 40, 120, 120)
    go_on("f")
    expect(editor.page.get_by_text("Skipped, or with other people: 1 image.")).to_be_visible()
    editor.saved()

    finished, empty, skipped = (job.annotation(index) for index in seen)
    assert (finished["complete"], finished["objects"][0]["origin"]) == (True, "accepted")
    assert (empty["complete"], empty["objects"]) == (True, [])
    assert (skipped["complete"], len(skipped["objects"])) == (False, 1)
    editor.press("d")
    editor.ready(job.ids[seen[2]]).press("d")
    editor.ready(job.ids[seen[1]])


def test_the_next_image_is_ready_ahead(site, open_page):
    job = Job(site, open_page, images=3)
    editor = job.open(0)
    editor.wait_until(lambda: job.ids[1] in editor.model.prepared)
    editor.page.context.set_offline(True)
    editor.press("f")
    editor.ready(job.ids[1])


def test_a_double_click_gives_one_verdict_and_that_can_be_undone(site, open_page):
    job = Job(site, open_page, images=3)
    editor = job.open().seen()
    editor.wait_until(lambda: job.ids[1] in editor.model.prepared)
    # The second click comes as soon as the next image does, however busy the machine is.
    assert editor.page.evaluate(
        """([button, next]) => new Promise(clicked => {
            new MutationObserver((_, watcher) => {
                if (!document.querySelector(`[data-image="${next}"]`)) return;
                watcher.disconnect();
                button.click();
                clicked(button.isConnected);
            }).observe(document, {subtree: true, attributes: true});
            button.click();
        })""",
        [button(editor.page, "Nothing here").element_handle(), job.ids[1]],
    )
    editor.seen().saved()
    assert (editor.image_id, job.state(0), job.state(1)) == (job.ids[1], "complete", "unlabelled")
    button(editor.page, "Undo “Nothing here”").click()
    expect(editor.notice).to_contain_text("was undone")
    editor.ready(job.ids[0]).saved()
    assert job.state() == "unlabelled"


def test_loading_another_page_hands_the_image_back(site, open_page):
    job = Job(site, open_page)
    editor = job.open(None)
    editor.page.goto("/account")
    editor.wait_until(lambda: site.api.get(f"/api/images/{job.ids[0]}").json()["open_by"] is None)


def test_the_gallerys_filter_and_order_are_walked_past_changed_and_deleted_images(site, open_page):
    job = Job(site, open_page, images=5)
    for index in (0, 2, 3, 4):
        job.store(guess("a", (20, 20, 80, 80)), index=index)
    page = open_page(job.person, f"{job.path}/images?show=suggestions&order=newest")
    editor = Editor(page, PlainModel(page.context))
    page.get_by_test_id("tile").first.click()
    editor.ready(job.ids[4]).press("a")
    editor.ready(job.ids[3]).saved()
    editor.press("d")
    editor.ready(job.ids[4]).press("f", "f", "f", "f")
    editor.ready(job.ids[0])

    site.api.delete(f"/api/images/{job.ids[3]}")
    editor.press("d", "d")
    expect(editor.notice).to_contain_text("was deleted")
    editor.press("d", "d")
    editor.ready(job.ids[4])
    link(page, "Back to the images").click()
    expect(page.get_by_test_id("tile")).to_contain_text(["spots-002.png", "spots-000.png"])


def test_quick_pass_stores_boxes_and_clicks_without_a_model(site, open_page):
    job = Job(site, open_page, images=2)
    job.store(guess("wrong", (280, 200, 300, 220)))
    editor = job.open(query="?mode=quick")
    editor.box(40, 40, 120, 120)
    editor.click((200.5, 100.5), (250.5, 100.5))
    editor.press("Enter")
    editor.ready(job.ids[1]).saved()
    labels = [(item["box"], item["points"], item["mask"]) for item in job.objects()]
    assert labels == [
        ([40, 40, 120, 120], [], None),
        (None, [[200.5, 100.5, 1]], None),
        (None, [[250.5, 100.5, 1]], None),
    ]
    assert job.annotation()["complete"]
    assert (editor.model.requests, editor.model.prepared) == ([], [])
    (day,) = site.api.get(f"/api{job.path}/dashboard").json()["days"]
    assert (day["objects"], day["clicks"]) == (3, 3)
    assert day["seconds"] > 0
    editor.press("q")
    editor.wait_until(lambda: editor.model.prepared == job.ids[1:])

    editor.press("x")
    editor.saved()
    editor.page.goto(job.path)
    link(editor.page, "Start labelling").click()
    editor.ready(job.ids[0]).shows(*["suggested"] * 3)
    editor.press("a")
    expect(editor.page.get_by_text("Every image is finished.")).to_be_visible()


def test_suggestions_are_asked_for_stepped_through_and_accepted(site, open_page):
    job = Job(site, open_page, images=2)
    job.store({"id": "weak", "class_id": 1, "box": [20, 20, 60, 60]})
    job.store(*(guess(name, (x, 20, x + 40, 60)) for name, x in (("a", 20), ("b", 80), ("c", 140))), index=1)
    editor = job.open()
    editor.page.get_by_role("combobox", name="Model").select_option("sam")
    editor.press("s")
    editor.shows("suggested")
    editor.press("s")
    editor.shows("suggested", "suggested")
    assert [(form["model"], "boxes" in form) for form in editor.model.requests] == [
        ("sam", True),
        ("sam", False),
    ]
    editor.press("Shift+Enter")
    editor.ready(job.ids[1]).press("Enter", "Enter", "Delete")
    editor.shows("confirmed", "suggested")
    editor.saved()
    assert [(item["origin"], item["model"]) for item in job.objects()] == [("accepted", MODEL)] * 2


def test_a_reviewer_accepts_fixes_and_sends_back(site, open_page):
    job = Job(site, open_page, images=3)
    for index in range(3):
        job.store(masked("a", (20, 20, 80, 80)), index=index, complete=True)
    editor = job.open(None, "?mode=review", site.new_person(job.project, "reviewer"))
    editor.ready(job.ids[0]).press("a")
    editor.ready(job.ids[1]).press(".", "2")
    button(editor.page, "Accept with fixes").click()
    editor.ready(job.ids[2]).seen().press("a")
    button(editor.page, "Undo “Accept”").click()
    expect(editor.notice).to_contain_text("was undone")
    assert job.state(2) == "complete"
    editor.seen()
    button(editor.page, "Send back").click()
    editor.page.get_by_label("What should be changed?").press_sequentially("Fix <b>edge</b>")
    button(editor.page.get_by_role("dialog"), "Send back").click()
    expect(editor.page.get_by_text("Nothing more to review")).to_be_visible()
    assert [job.state(index) for index in range(3)] == ["accepted", "accepted", "rejected"]
    assert site.api.get(f"/api/images/{job.ids[1]}/history").json()[0]["action"] == "fixed"

    person = site.new_person(job.project, "annotator")
    annotator = job.open(2, person=person)
    expect(annotator.page.get_by_text("Fix <b>edge</b>")).to_be_visible()
    expect(annotator.page.get_by_role("radio", name="Review")).to_have_count(0)

    page, card = annotator.page, annotator.page.get_by_role("link", name="to put right")
    with page.expect_response("**/images/count*"):
        page.goto(job.path)
    annotator.answered()
    expect(card).to_have_count(0)
    site.api.post(
        f"/api{job.path}/images/bulk", json={"action": "assign", "filter": {}, "assignee_id": person.id}
    )
    page.reload()
    expect(card).to_contain_text("1 image for you")


def test_accepting_confirms_the_mask_of_an_object_that_the_reviewer_added(site, open_page):
    job = Job(site, open_page)
    job.store(masked("a", (20, 20, 80, 80)), complete=True)
    editor = job.open(None, "?mode=review")
    editor.box(140, 40, 220, 120)
    editor.shows("confirmed", "suggested")
    button(editor.page, "Accept all").click()
    expect(editor.page.get_by_text("Nothing more to review")).to_be_visible()
    assert (job.state(), [item["state"] for item in job.objects()]) == ("accepted", ["confirmed"] * 2)


def test_an_image_opened_again_shows_what_others_did_meanwhile(site, open_page):
    job = Job(site, open_page)
    editor = job.open(None)
    editor.press("x")
    expect(editor.page.get_by_text("Nothing more to label")).to_be_visible()
    editor.saved()
    # Opening another image makes the page drop its copy of the first.
    job.ids += [site.add_image(job.project, f"later-{seed}.png", spots(seed)[0]) for seed in (1, 2)]
    button(editor.page, "Look again").click()
    editor.wait_until(lambda: set(job.ids) <= set(editor.model.prepared))
    (last,) = set(job.ids[1:]) - {editor.ready().image_id}
    editor.press("x")
    editor.ready(last)

    job.store(masked("a", (20, 20, 80, 80)))
    editor.press("x")
    editor.ready(job.ids[0]).shows("confirmed")


def test_history_restores_an_earlier_revision_and_that_can_be_undone(site, open_page):
    job = Job(site, open_page)
    job.store(masked("a", (20, 20, 80, 80)))
    editor = job.open()
    editor.press(".", "Delete", "b")
    button(editor.page, "History").click()
    rows = editor.page.get_by_test_id("revision")
    expect(rows).to_contain_text(
        [f"Revision 2: 1 deletedSaved by {job.person.username}", "Revision 1: 1 added"]
    )
    emptied, first = (Image.open(BytesIO(row.get_by_role("img").screenshot())) for row in rows.all())
    assert emptied.getpixel((25, 25)) != first.getpixel((25, 25))
    assert emptied.getpixel((25, 100)) == first.getpixel((25, 100))
    button(editor.page, "Restore").click()
    expect(editor.page.get_by_role("dialog")).to_have_count(0)
    # The second half of a double click falls on the image, and must not paint there.
    editor.page.mouse.down(click_count=2)
    editor.page.mouse.up(click_count=2)
    editor.saved()
    assert len(job.objects()) == 1
    editor.press("Control+z")
    editor.saved()
    assert job.objects() == []


def test_a_newcomer_names_a_class_and_draws_without_weights(site, open_page):
    job = Job(site, open_page, classes=())
    editor = job.open()
    missing = "The weights are missing. Name their folder."
    weights = {"state": "downloading", "done_bytes": 60_000_000, "total_bytes": 150_000_000}
    editor.page.route("**/api/weights", lambda route: route.fulfill(json=weights))
    editor.page.route("**/predict", lambda route: route.fulfill(status=503, json={"detail": missing}))
    editor.page.reload()
    editor.page.get_by_label("Class name").press_sequentially("crack\n")
    expect(editor.page.get_by_text("Drag a box round an object")).to_be_visible()
    expect(editor.page.get_by_text("40%", exact=True)).to_be_in_viewport(ratio=0.9)
    weights.update(state="missing", message=missing)
    expect(editor.page.get_by_text("The starting model is missing")).to_be_visible()
    editor.box(40, 40, 120, 120)
    expect(editor.notice).to_have_text(missing)
    editor.shows("weak")

    button(editor.page, "Brush").click()
    editor.click((80, 80))
    editor.shows("confirmed")
    expect(editor.page.get_by_role("region", name="Model")).to_contain_text("Learning is off")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_fault(site, open_page, serious_faults, scheme):
    job = Job(site, open_page)
    site.api.patch(f"/api{job.path}/classes/1", json={"instructions": "Include the rim."})
    job.store(masked("a", (20, 20, 80, 80)), guess("b", (100, 20, 160, 80)))
    editor = job.open(color_scheme=scheme)
    editor.press("b", ".")
    expect(editor.page.get_by_text("Include the rim.")).to_be_visible()
    assert serious_faults(editor.page) == []
    editor.press("?")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Nothing here")
    assert serious_faults(editor.page) == []

    editor.page.goto(f"{job.path}/label/999999")
    expect(editor.page.get_by_text("The image could not be opened")).to_be_visible()
    assert serious_faults(editor.page) == []
