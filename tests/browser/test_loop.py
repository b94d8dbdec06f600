"""The whole loop as a newcomer meets it, with real models: from signing in to a mask from their own."""

import re

from playwright.sync_api import expect

from tests.browser.editor import Editor, pixels_of
from tests.browser.pages import (
    RADIUS,
    button,
    choose_from_menu,
    dialog,
    drop,
    fill,
    heading,
    link,
    sign_in,
    spot_mask,
    spots,
)

MODEL_PATIENCE_MS = 300_000
TRAINING_STEPS = 12


def box_round(editor, centre):
    x, y = centre
    editor.press("r")
    editor.box(x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS)


def confirm_suggestion(editor):
    expect(editor.objects.last).to_have_attribute("data-state", "suggested", timeout=MODEL_PATIENCE_MS)
    editor.press("Enter")
    expect(editor.objects.last).to_have_attribute("data-state", "confirmed")
    editor.saved()


def overlap(item, centre):
    found, spot = pixels_of(item), spot_mask(centre)
    return (found & spot).sum() / (found | spot).sum()


def with_fixed_steps(route):
    """So that the model, and the gate's verdict on it, are the same on a busy machine."""
    route.continue_(post_data={**route.request.post_data_json, "steps": TRAINING_STEPS})


def test_from_signing_in_to_a_mask_from_the_new_model(site, open_page, serious_faults):
    def stored(editor):
        return site.api.get(f"/api/images/{editor.image_id}/annotation").json()["objects"]

    def open_image(name):
        page.goto(f"{home}/images")
        page.get_by_role("link", name=name).click()
        return Editor(page).ready()

    page = open_page(None, "/")
    sign_in(page, site.new_person().username)
    button(page, "New project").click()
    fill(page, Name=site.unique("Spots"))
    button(page, "Create project").click()
    expect(heading(page, "Three steps to your first model")).to_be_visible()
    home = page.url

    (first, first_centres), (second, second_centres) = spots(0), spots(1)
    drop(page, {"first.png": first, "second.png": second})
    button(page, "Import").click()
    button(page, "Done").click()
    fill(page, Class_name="spot")
    button(page, "Add class").click()
    expect(link(page, "Start labelling")).to_be_visible()

    editor = open_image("first.png")
    box_round(editor, first_centres[0])
    confirm_suggestion(editor)
    editor.press("k")
    editor.click(first_centres[1])
    editor.shows("confirmed", "suggested")
    confirm_suggestion(editor)
    page.reload()
    editor.ready().shows("confirmed", "confirmed")
    for item, centre in zip(stored(editor), first_centres, strict=True):
        assert (item["model"], overlap(item, centre) > 0.8) == ("sam", True)

    page.goto(f"{home}/training")
    page.get_by_role("tab", name="Models and training runs").click()
    expect(page.get_by_label("Method")).to_have_value("auto")
    page.get_by_label("Method").select_option("prompt")
    page.route("**/train", with_fixed_steps)
    button(page, "Train").click()
    expect(page.get_by_role("progressbar", name="Training progress")).to_be_visible()
    ended = page.get_by_text(re.compile("Training (finished|failed)"))
    expect(ended).to_contain_text("finished", timeout=MODEL_PATIENCE_MS)
    button(page, "Loss curve").click()
    expect(page.get_by_role("img", name="Loss curve").first).to_be_visible()
    button(page, "prompt-1").click()
    expect(dialog(page)).to_contain_text("Stock SAM")
    button(page, "Close").click()
    assert serious_faults(page) == []

    box_model = page.get_by_role("group", name="When you draw a box")
    expect(box_model).to_contain_text("prompt-1")

    editor = open_image("second.png")
    box_round(editor, second_centres[0])
    confirm_suggestion(editor)
    [item] = stored(editor)
    assert item["model"] == "prompt-1"
    assert overlap(item, second_centres[0]) > 0.7

    page.goto(f"{home}/training?tab=models")
    move_versions_about(page, box_model)


def move_versions_about(page, box_model):
    """Here, because it needs a trained model, and training another would double the test's time."""
    with page.expect_download() as download:
        choose_from_menu(page, "prompt-1", "Download")
    page.get_by_label("Model to upload").set_input_files(download.value.path())
    expect(button(page, "prompt-2")).to_be_visible(timeout=MODEL_PATIENCE_MS)
    choose_from_menu(page, "prompt-2", "Put to use")
    expect(box_model).to_contain_text("prompt-2")

    for kind in ("draw a box", "click"):
        button(page, "Roll back").click()
        page.get_by_role("menuitem", name=f"When you {kind}").click()
        expect(page.get_by_role("group", name=f"When you {kind}")).not_to_contain_text("prompt-2")
    expect(box_model).to_contain_text("prompt-1")

    button(page, "Erase old versions").click()
    fill(page, Versions_to_keep="0")
    button(page, "Erase").click()
    expect(button(page, "prompt-2")).to_have_count(0)
    expect(button(page, "prompt-1")).to_be_visible()
