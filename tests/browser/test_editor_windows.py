"""Deep images in the editor: their window, their values, their channels and the shape of their pixels."""

from io import BytesIO

import nibabel
import numpy as np
import tifffile
from PIL import Image
from playwright.sync_api import expect

from tests.browser.editor import Job, pixels_of

LESION, TISSUE = (60, 20), (30, 20)


def scan():
    """Three slices of 96 x 48 with pixels twice as tall as wide: air, tissue, and a lesion 35 HU above it."""
    values = np.full((96, 48, 3), -1000, np.int16)
    values[10:86, 5:43], values[50:70, 15:25] = 40, 75
    return nibabel.Nifti1Image(values, np.diag([-1, -2, 3, 1])).to_bytes()


def colour_at(editor, position):
    ((x, y),) = editor.on_screen(position)
    shot = editor.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    return Image.open(BytesIO(shot)).convert("RGB").getpixel((0, 0))


def test_a_window_is_dragged_and_shared_and_channels_are_chosen(site, open_page, serious_faults):
    job, stains = Job(site, open_page), BytesIO()
    levels = np.array([500, 1000, 2000], np.uint16).reshape(3, 1, 1) * (np.arange(96, dtype=np.uint16) > 40)
    tifffile.imwrite(stains, levels.repeat(48, 1), imagej=True, metadata={"axes": "CYX"})
    job.ids += [
        site.add_image(job.project, *file) for file in (("ct.nii", scan()), ("c.tif", stains.getvalue()))
    ]
    editor = job.open(1)
    page, panel = editor.page, editor.page.get_by_role("region", name="Window")

    page.mouse.move(*editor.on_screen(LESION)[0])
    expect(page.get_by_test_id("value")).to_have_text("75")
    editor.press("p")
    editor.click((20, 30), (30, 30), (30, 40), (20, 40))
    editor.press("Enter")
    editor.saved()
    assert np.argwhere(pixels_of(job.objects(1)[0]))[[0, -1]].tolist() == [[30, 20], [39, 29]]

    editor.press("Shift+V")
    panel.get_by_role("button", name="Liver").click()
    assert (colour_at(editor, TISSUE), colour_at(editor, LESION)) == ((96,) * 3, (151,) * 3)
    assert serious_faults(page) == []
    editor.drag((70, 30), (80, 30))
    expect(panel.get_by_label("Level")).to_have_value("60")
    assert float(panel.get_by_label("Width").input_value()) > 160
    panel.get_by_label("Width").fill("80")
    editor.press("Enter")
    panel.get_by_role("button", name="Use for the sequence").click()
    expect(page.get_by_test_id("window-owner")).to_have_text(
        "Everybody sees this: it is the sequence's window."
    )
    assert (colour_at(editor, TISSUE), colour_at(editor, LESION)) == ((64,) * 3, (175,) * 3)
    assert len(job.objects(1)) == 1

    page.goto(f"{job.path}/label/{job.ids[2]}")
    editor.ready(job.ids[2]).press("Shift+V")
    panel.get_by_label("Channel 1", exact=True).uncheck()
    assert colour_at(editor, LESION) == (0, 255, 255)

    page.goto(f"{job.path}/label/{job.ids[0]}")
    editor.ready(job.ids[0]).press("Shift+V")
    expect(page.get_by_role("button", name="Window and channels")).to_have_count(0)
    expect(panel).to_have_count(0)
