"""Generated images, and the gestures that the tests of the pages share."""

import base64
from io import BytesIO

import numpy as np
from PIL import Image

from fewmask_ml.masks import encode
from tests.browser.site import PASSWORD

WIDTH, HEIGHT, RADIUS = 320, 240, 30


def spots(seed):
    """A noisy picture as PNG, and the centres of its two bright spots."""
    random = np.random.default_rng(seed)
    centres = [(int(left + random.integers(60)), int(60 + random.integers(120))) for left in (50, 210)]
    pixels = random.integers(30, 70, (HEIGHT, WIDTH, 3), np.uint8)
    pixels[spot_mask(*centres)] += np.uint8([170, 110, 40])
    return png(pixels), centres


def spot_mask(*centres):
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    return np.any([np.hypot(x - across, y - down) < RADIUS for across, down in centres], axis=0)


def png(pixels):
    buffer = BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


def add_spots(site, project, count, labelled=0, class_id=1):
    """Adds images, the first `labelled` of them finished. Returns their ids."""
    ids = []
    for seed in range(count):
        content, centres = spots(seed)
        ids.append(site.add_image(project, f"spots-{seed:03}.png", content))
        if seed < labelled:
            objects = [
                {"id": str(centre), "class_id": class_id, "mask": encode(spot_mask(centre))}
                for centre in centres
            ]
            work = {"revision": 0, "complete": True, "objects": objects, "seconds": 12, "clicks": 5}
            site.api.put(f"/api/images/{ids[-1]}/annotation", json=work)
    return ids


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def heading(scope, name):
    return scope.get_by_role("heading", name=name, exact=True)


def dialog(page):
    return page.get_by_role("dialog")


def fill(scope, **fields):
    for label, text in fields.items():
        scope.get_by_label(label.replace("_", " ")).and_(scope.locator("input, textarea")).fill(text)


def sign_in(page, username, password=PASSWORD):
    fill(page, Username=username, Password=password)
    button(page, "Sign in").click()


def choose_from_menu(page, subject, item):
    button(page, f"Actions for {subject}").click()
    page.get_by_role("menuitem", name=item).click()


def drop(page, files):
    """Drops `{name: bytes}` on the page, as from a file manager."""
    page.evaluate(
        """files => {
            const dataTransfer = new DataTransfer();
            for (const [name, text] of Object.entries(files))
                dataTransfer.items.add(new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], name));
            const options = {dataTransfer, bubbles: true, cancelable: true};
            for (const type of ["dragenter", "dragover", "drop"])
                document.body.dispatchEvent(new DragEvent(type, options));
        }""",
        {name: base64.b64encode(content).decode() for name, content in files.items()},
    )
