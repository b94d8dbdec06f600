"""Offers in the editor: the keys against a stand-in, and the whole loop with real models."""

from playwright.sync_api import expect

from benchmarks.processes import wait_until
from fewmask_ml.masks import encode
from tests.browser.editor import MODEL, Editor, Job, block, pixels_of
from tests.browser.pages import add_spots, button, spot_mask, spots
from tests.browser.site import Site

LEARNING_PATIENCE_MS = 300_000


def test_offers_are_dismissed_corrected_and_accepted(site, open_page, serious_faults):
    job = Job(site, open_page, images=3)
    editor = job.open()
    boxes = [(20, 20, 80, 80), (100, 20, 160, 80), (180, 20, 240, 80)]
    editor.model.offers = boxes
    editor.press("f")
    editor.ready(job.ids[1]).shows(*["suggested"] * 3)
    assert serious_faults(editor.page) == []
    editor.page.mouse.move(*editor.on_screen((50, 50))[0])
    editor.press("w")
    editor.shows("suggested", "suggested")
    editor.saved()
    assert job.annotation(1)["revision"] == 0

    editor.click((110, 30), button="right")
    editor.answered()
    editor.press("a")
    editor.ready(job.ids[2]).shows(*["suggested"] * 3)
    button(editor.page, "Dismiss all").click()
    editor.shows()
    editor.saved()
    corrected, accepted = job.objects(1)
    assert (corrected["origin"], len(corrected["points"])) == ("corrected", 1)
    assert (accepted["origin"], accepted["model"]) == ("accepted", MODEL)
    assert accepted["mask"] == encode(block(*boxes[2]))
    assert job.annotation(2)["revision"] == 0


def test_finished_images_bring_offers_and_the_training_page_shows_it(open_page, serious_faults, tmp_path):
    with Site(tmp_path, {"FEWMASK_LEARNING": "true", "FEWMASK_TRAINING_YIELDS": "0"}) as site:
        project = site.new_project("spot")
        path = f"/projects/{project['id']}"
        *_, unseen = add_spots(site, project, 4, labelled=3)
        page = open_page(site.new_person(project), f"{path}/training", on=site)
        expect(page.get_by_text("Learnt from 3 images")).to_be_visible(timeout=LEARNING_PATIENCE_MS)
        expect(page.get_by_role("link", name="spots-003.png")).to_contain_text(
            "found", timeout=LEARNING_PATIENCE_MS
        )
        assert serious_faults(page) == []

        def offered():
            return site.api.post("/predict", data={"image_id": unseen, "sure": "true"}).json()["objects"]

        wait_until(lambda: len(offered()) == 2, LEARNING_PATIENCE_MS / 1000, "offers")
        page.get_by_role("link", name="spots-003.png").click()
        editor = Editor(page).ready(unseen)
        editor.shows("suggested", "suggested")
        expect(page.get_by_role("region", name="Model")).to_contain_text("Learnt from 3 images")
        editor.press("a")
        editor.saved()
        objects = site.api.get(f"/api/images/{unseen}/annotation").json()["objects"]
        assert {(each["origin"], each["model"].partition("-")[0]) for each in objects} == {
            ("accepted", "learnt")
        }
        found, truth = pixels_of(objects[0]) | pixels_of(objects[1]), spot_mask(*spots(3)[1])
        assert (found & truth).sum() / (found | truth).sum() > 0.8

        page.goto(f"{path}/training")
        page.get_by_role("switch", name="Learn as people label").click()
        expect(page.get_by_text("Learning is off")).to_be_visible()
