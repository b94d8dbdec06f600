"""A project with one of everything, each made when it is first asked for."""

import secrets
from functools import cached_property

from fewmask_server.models.files import MODEL_FILES, Record, VersionFiles
from fewmask_server.models.service import add_version
from fewmask_server.models.tables import VersionRow
from fewmask_worker.runner import run_job
from fewmask_worker.stations import Station
from tests.support.api import Project, ok
from tests.support.pictures import blob, encoded, rectangle, stack

OBJECTS = [{"id": "a", "class_id": 1, "box": [8, 8, 40, 30], "mask": rectangle(8, 8, 40, 30)}]


class FurnishedProject(Project):
    def __init__(self, api):
        super().__init__(api, ["polyp", "tool"])
        self.admin = api.admin

    @cached_property
    def image_id(self):
        """Finished, at revision 1."""
        (image_id,) = self.add_images(1)
        ok(self.admin.save(image_id, OBJECTS, complete=True, seconds=4.5, clicks=2))
        return image_id

    @cached_property
    def sequence_id(self):
        """A stack of three frames."""
        reply = ok(self.admin.post(f"{self.path}/images", files={"file": ("stack.tif", stack(3))}))
        return reply["images"][0]["sequence_id"]

    @cached_property
    def colleague(self):
        return self.member("annotator")

    @cached_property
    def invitation(self):
        return ok(self.admin.post("/api/invitations", json={"project_id": self.id, "note": "Zoë"}))

    @cached_property
    def open_import(self):
        import_id = ok(self.admin.post(f"{self.path}/imports"))["id"]
        files = {"files": ("site 1/é.png", encoded(blob(99)[0]))}
        ok(self.admin.post(f"{self.path}/imports/{import_id}/files", files=files))
        return import_id

    @cached_property
    def finished_import(self):
        self._finish(self.admin.post(f"{self.path}/imports/{self.open_import}/start", json={}))
        return self.__dict__.pop("open_import")

    @cached_property
    def finished_export(self):
        assert self.image_id
        return self._finish(self.admin.post(f"{self.path}/exports", json={"format": "coco"}))

    @cached_property
    def waiting_training(self):
        assert self.image_id
        return ok(self.admin.post(f"{self.path}/train", json={"method": "prompt"}))["id"]

    @cached_property
    def model(self):
        """A version that can be listed, promoted and downloaded. Its files hold no network."""
        files, context = VersionFiles(self.id, secrets.token_hex(16)), self.api.context
        for name in (*MODEL_FILES, "model.onnx"):
            context.storage.put(f"{files.folder}/{name}", secrets.token_bytes(100))
        context.storage.put(f"{files.folder}/record.json", Record().model_dump_json().encode())
        version = VersionRow(
            project_id=self.id,
            method="pnl",
            token=files.token,
            info={"format": 1, "method": "pnl", "class_ids": [1], "settings": {}, "training": {}},
            class_ids=[1],
            scores=[],
            unchecked=True,
            masks=1,
            masked_images=1,
            weak_labels=0,
            size_bytes=5 * 2**30,
        )
        with context.database.write() as session:
            add_version(session, version)
        return version.name

    def _finish(self, reply):
        job_id = ok(reply)["id"]
        run_job(self.api.context, Station("test/1", "files", "CPU"), job_id, in_child=False)
        job = ok(self.admin.get(f"/api/jobs/{job_id}"))
        assert job["state"] == "succeeded", job
        return job_id
