"""Offers in the editor: the keys against a stand-in, and the whole loop with real models."""

from fewmask_ml.masks import encode
from tests.browser.editor import MODEL, Job, block
from tests.browser.pages import button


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
