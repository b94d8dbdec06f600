"""People at work while things break. Each writes into the ledger what the server acknowledges."""

import itertools
import random
import threading
from contextlib import contextmanager

from benchmarks.processes import wait_until
from tests.faults.ledger import ENDED, SIDE, NoAnswer, encoded, labelled_files, pixels_of

SAVERS = 3
PATIENCE = 400


class Traffic:
    def __init__(self, api, seed):
        self.api, self.ledger, self.seed = api, api.ledger, seed
        made = api("POST", "/api/projects", json={"name": f"traffic {seed}", "classes": ["square"]})
        self.project = f"/api/projects/{made.json()['id']}"
        self._numbers = itertools.count()
        self._stop = threading.Event()

    @contextmanager
    def running(self, model=None):
        savers = [self._saver(self._upload(), random.Random(f"{self.seed}/{n}")) for n in range(SAVERS)]
        actors = [*((save, 0.08) for save in savers), (self._upload, 0.25), (self._exchange, 0.4)]
        if model:
            actors.append((lambda: self._upload_model(model), 8))
        threads = [threading.Thread(target=self._repeat, args=actor, daemon=True) for actor in actors]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stop.set()
            for thread in threads:
                thread.join()

    def wait_for_more(self, what, how_many=SAVERS):
        goal = self.ledger.counts[what] + how_many
        wait_until(lambda: self.ledger.counts[what] >= goal or self.ledger.faults, PATIENCE, f"more {what}")

    def jobs(self):
        jobs = page = self.api("GET", f"{self.project}/jobs", params={"limit": 100}).json()
        while len(page) == 100:
            page = self.api(
                "GET", f"{self.project}/jobs", params={"limit": 100, "before": page[-1]["id"]}
            ).json()
            jobs = jobs + page
        self.ledger.note_jobs(jobs)
        return jobs

    def _repeat(self, act, pause):
        while True:
            try:
                act()
            except NoAnswer:
                pass
            except Exception as error:
                self.ledger.faults.append(f"{type(error).__name__}: {error}")
                return
            if self._stop.wait(pause):
                return

    def _saver(self, image_id, chance):
        """An image has one writer, so any 409, and anything stored but what was acknowledged, is a loss."""
        path = f"/api/images/{image_id}/annotation"
        self.ledger.saves[image_id] = (0, [])

        def save():
            revision, objects = self.ledger.saves[image_id]
            check_save(self.api, image_id)
            corner = float(chance.randrange(SIDE // 2))
            new = {
                "id": f"object-{revision}",
                "class_id": 1,
                "box": [corner, corner, corner + 9.5, float(SIDE)],
            }
            work = {"revision": revision, "objects": [*objects[-4:], new], "save_id": f"save-{revision}"}
            # As in the editor, a save that got no answer is sent again until it gets one.
            reply = until_answered(lambda: self.api("PUT", path, json=work)).json()
            self.ledger.expect(reply["revision"] == revision + 1, f"A save on {revision} became {reply}.")
            self.ledger.saves[image_id] = (reply["revision"], work["objects"])
            self.ledger.count("saves")

        return save

    def _upload(self):
        number = next(self._numbers)
        # A PNG is its own view, and a BMP gets a second file.
        name = f"upload-{number}.{'png' if number % 2 else 'bmp'}"
        reply = self.api(
            "POST", f"{self.project}/images", files={"file": (name, encoded(pixels_of(name), name))}
        )
        self.ledger.uploads.add(name)
        self.ledger.count("uploads")
        return reply.json()["images"][0]["id"]

    def _exchange(self):
        """Keeps an import or an export under way, so that kills meet them."""
        jobs = [job for job in self.jobs() if job["kind"] in ("import", "export")]
        if sum(job["state"] not in ENDED for job in jobs) >= 3:
            return
        if len(jobs) % 3 == 2 and any(job["state"] == "succeeded" for job in jobs):
            job = self.api("POST", f"{self.project}/exports", json={"format": "masks", "images": True}).json()
            self.ledger.exports.add(job["id"])
        else:
            self.start_import(4)
        self.ledger.count("jobs")

    def start_import(self, count):
        names = [f"import-{next(self._numbers)}.png" for _ in range(count)]
        path = f"{self.project}/imports/{self.api('POST', f'{self.project}/imports').json()['id']}"
        self.api("POST", f"{path}/files", files=labelled_files(names))
        job = self.api("POST", f"{path}/start", json={}).json()
        self.ledger.imports[job["id"]] = [f"images/{name}" for name in names]
        return job

    def _upload_model(self, model):
        reply = self.api("POST", f"{self.project}/models", files={"file": ("model.zip", model)})
        self.ledger.models.add(reply.json()["name"])
        self.ledger.count("model uploads")


def until_answered(request):
    replies = []

    def attempt():
        try:
            replies.append(request())
        except NoAnswer:
            return False
        return True

    wait_until(attempt, PATIENCE, "an answer", pause=0.1)
    return replies[0]


def check_save(api, image_id):
    stored = api("GET", f"/api/images/{image_id}/annotation").json()
    found = (
        stored["revision"],
        [{key: item[key] for key in ("id", "class_id", "box")} for item in stored["objects"]],
    )
    promised = api.ledger.saves[image_id]
    api.ledger.expect(
        found == promised, f"Image {image_id} was acknowledged as {promised}, but holds {found}."
    )
