"""Works the labelling page as a person would, in the image's own coordinates."""

import json
from email.parser import BytesParser

import numpy as np
from playwright.sync_api import expect

from benchmarks.processes import wait_until
from fewmask_ml.masks import decode, encode
from tests.browser.pages import HEIGHT, WIDTH, add_spots

NEXT_FRAME = "new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))"
MODEL = "prompt-7"
VERDICT_KEYS = ("a", "x", "Shift+Enter")


def block(x0, y0, x1, y1):
    pixels = np.zeros((HEIGHT, WIDTH), bool)
    pixels[int(y0) : int(y1), int(x0) : int(x1)] = True
    return pixels


def pixels_of(item):
    return decode(item["mask"])


def masked(name, box, **fields):
    return {"id": name, "class_id": 1, "mask": encode(block(*box)), **fields}


def guess(name, box):
    return masked(name, box, state="suggested", model=MODEL)


class Job:
    """A project with images, and an admin of it."""

    def __init__(self, site, open_page, images=1, classes=("spot", "smear")):
        self.site, self._open_page = site, open_page
        self.project = site.new_project(*classes)
        self.path = f"/projects/{self.project['id']}"
        self.person = site.new_person(self.project)
        self.ids = add_spots(site, self.project, images)

    def annotation(self, index=0):
        return self.site.api.get(f"/api/images/{self.ids[index]}/annotation").json()

    def objects(self, index=0):
        return self.annotation(index)["objects"]

    def state(self, index=0):
        return self.site.api.get(f"/api/images/{self.ids[index]}").json()["state"]

    def store(self, *objects, index=0, complete=False):
        """Saves as someone else."""
        work = {"revision": self.annotation(index)["revision"], "objects": objects, "complete": complete}
        self.site.api.put(f"/api/images/{self.ids[index]}/annotation", json=work)

    def open(self, index=0, query="", person=None, **options):
        """With no index, the queue chooses. The page's model is a `PlainModel`."""
        image = "" if index is None else f"/{self.ids[index]}"
        page = self._open_page(person or self.person, f"{self.path}/label{image}{query}", **options)
        return Editor(page, PlainModel(page.context)).ready()


class PlainModel:
    """Stands in for /predict where a test must know the mask, or choose when it comes.

    A box is filled, and a point adds or removes the square of 20 pixels round it. As with the real models,
    only the last point changes a mask that is sent. The boxes in `offers` are offered on every image,
    and `look_alikes` has the score of each box that a search finds.
    """

    def __init__(self, context):
        self.requests, self.prepared, self.held, self.holds = [], [], [], False
        self.offers, self.look_alikes = [], {}
        context.route("**/predict", self._ask)
        context.route("**/prepare", self._prepare)

    def release(self):
        """Answers what is held, and from now on answers at once."""
        self.holds = False
        while self.held:
            self.held.pop(0)()

    def _prepare(self, route):
        self.prepared.append(int(route.request.url.split("/")[-2]))
        route.fulfill(status=204)

    def _ask(self, route):
        header = f"Content-Type: {route.request.headers['content-type']}\r\n\r\n".encode()
        parts = BytesParser().parsebytes(header + route.request.post_data_buffer).get_payload()
        form = {part.get_param("name", header="content-disposition"): part.get_payload() for part in parts}
        if "sure" in form:
            offers = [{"class_id": 1, "score": 0.9, "mask": encode(block(*box))} for box in self.offers]
            route.fulfill(json={"model": MODEL, "objects": offers})
            return
        self.requests.append(form)
        if "like" in form:
            finds = [*((box, 1) for box in json.loads(form["like"])), *self.look_alikes.items()]
            objects = [{"score": score, "mask": encode(block(*box))} for box, score in finds]
            route.fulfill(json={"model": MODEL, "objects": objects, "default_threshold": 0.5})
            return
        pixels = decode(json.loads(form["mask"])) if "mask" in form else block(0, 0, 0, 0)
        if "mask" not in form:
            for box in json.loads(form.get("boxes", "[]" if "points" in form else "[[200, 100, 260, 160]]")):
                pixels |= block(*box)
        points = json.loads(form.get("points", "[]"))
        for x, y, positive in points[-1:] if "mask" in form else points:
            pixels[block(x - 10, y - 10, x + 10, y + 10)] = positive
        found = {"class": "spot", "class_id": 1, "score": 0.9, "mask": encode(pixels)}
        self.held.append(lambda: route.fulfill(json={"model": MODEL, "objects": [found]}))
        if not self.holds:
            self.held.pop()()


class Editor:
    def __init__(self, page, model=None):
        self.page, self.model = page, model
        self.canvas = page.get_by_test_id("canvas")
        self.objects = page.get_by_test_id("object")
        self.notice = page.get_by_test_id("notice")
        self.warnings = page.get_by_test_id("warning")
        self.save_state = page.get_by_test_id("save-state")

    def ready(self, image_id=None):
        self.page.locator(f"[data-image='{image_id}']" if image_id else "[data-image]").wait_for()
        return self

    def seen(self):
        """A verdict counts only once the image has been on the screen for a moment."""
        self.page.locator("[data-seen]").wait_for()
        return self

    def moved_on_from(self, image_id):
        expect(self.canvas).not_to_have_attribute("data-image", str(image_id))
        return self

    @property
    def image_id(self):
        return int(self.canvas.get_attribute("data-image"))

    @property
    def view(self):
        """The scale, and where the image's corner is on the page."""
        self.page.evaluate(NEXT_FRAME)
        scale, x, y = map(float, self.canvas.get_attribute("data-view").split())
        frame = self.canvas.bounding_box()
        return scale, frame["x"] + x, frame["y"] + y

    def on_screen(self, *positions):
        scale, left, top = self.view
        aspect = float(self.canvas.get_attribute("data-aspect"))
        return [(left + x * scale, top + y * scale * aspect) for x, y in positions]

    def press(self, *keys):
        for key in keys:
            if key in VERDICT_KEYS:
                self.seen()
            self.page.keyboard.press(key)

    def click(self, *positions, **options):
        for position in self.on_screen(*positions):
            self.page.mouse.click(*position, **options)

    def drag(self, *path, release=True):
        first, *rest = self.on_screen(*path)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for position in rest:
            self.page.mouse.move(*position)
        if release:
            self.page.mouse.up()

    def box(self, x0, y0, x1, y1):
        self.drag((x0, y0), (x1, y1))

    def resize(self, *path):
        self.page.keyboard.down("Shift")
        self.drag(*path)
        self.page.keyboard.up("Shift")

    def shows(self, *states):
        """Waits for the list of objects to hold just these."""
        expect(self.objects).to_have_count(len(states))
        for index, state in enumerate(states):
            expect(self.objects.nth(index)).to_have_attribute("data-state", state)

    def wait_until(self, condition):
        """Routes are served only during a call to Playwright, so the condition is tried between frames."""
        wait_until(lambda: self.page.evaluate(NEXT_FRAME) or condition(), 60, "the page")

    def answered(self):
        self.page.evaluate(NEXT_FRAME)
        expect(self.page.get_by_label("Waiting for the model")).to_have_count(0)

    def saved(self):
        self.answered()
        self.press("Control+s")
        expect(self.save_state).to_have_text("Saved")
