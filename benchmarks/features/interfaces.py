"""The same features through plain REST, the Python client and the command line."""

import json
import subprocess
import time
from collections import deque
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import httpx

from benchmarks.harness import FEWMASK, Server
from fewmask import AnnotatedObject
from fewmask.client.local_files import files_under
from fewmask_server.exchange.schemas import ExportFormat

_BATCH_FILES, _PAGE_IMAGES = 200, 500

Boxes = list[list[float]]


class Interface(Protocol):
    name: str

    def import_files(self, project: str, images: Path, labels: Sequence[Path] = ()) -> None: ...
    def export(self, project: str, out: Path, format: ExportFormat) -> None: ...
    def predict(self, project: str, images: Path, out: Path) -> None: ...
    def download_model(self, project: str, version: str, out: Path) -> None: ...
    def upload_model(self, project: str, archive: Path) -> None: ...
    def list_models(self, project: str) -> None: ...
    def promote(self, project: str, version: str) -> None: ...


class Caller(Protocol):
    """What REST and the client offer, and the command line does not."""

    name: str

    def add_image(self, project: str, file: Path) -> int: ...
    def view(self, image_id: int) -> None: ...
    def read(self, image_id: int) -> None: ...
    def save(self, image_id: int, objects: list[AnnotatedObject], revision: int) -> int: ...
    def walk(self, project: str) -> None: ...
    def ask(self, image_id: int, boxes: Boxes) -> None: ...
    def prelabel(self, project: str) -> None: ...


class Rest:
    """One request at a time, as a short script would."""

    name = "REST"

    def __init__(self, server: Server) -> None:
        self.http = server.http()

    def call(self, method: str, path: str, **options: Any) -> httpx.Response:
        reply = self.http.request(method, path, **options)
        if not reply.is_success:
            raise RuntimeError(f"{method} {path}: {reply.status_code} {reply.text[:300]}")
        return reply

    def path_of(self, project: str) -> str:
        found = self.call("GET", "/api/projects", params={"name": project}).json()
        made = found[0] if found else self.call("POST", "/api/projects", json={"name": project}).json()
        return f"/api/projects/{made['id']}"

    def run_job(self, path: str, options: dict[str, Any]) -> dict[str, Any]:
        job: dict[str, Any] = self.call("POST", path, json=options).json()
        for asked in count():
            if job["state"] not in ("queued", "running"):
                break
            time.sleep(min(0.02 + asked / 2000, 0.5))
            job = self.call("GET", f"/api/jobs/{job['id']}").json()
        if job["state"] != "succeeded" or job["result"].get("left_out"):
            raise RuntimeError(f"{path}: {job['error'] or job['result']}")
        return job

    def import_files(self, project: str, images: Path, labels: Sequence[Path] = ()) -> None:
        imports = f"{self.path_of(project)}/imports"
        path = f"{imports}/{self.call('POST', imports).json()['id']}"
        for role, root in (("auto", images), *(("labels", path) for path in labels)):
            files = files_under(root)
            for start in range(0, len(files), _BATCH_FILES):
                parts = [
                    ("files", (file.name, file.path.read_bytes()))
                    for file in files[start : start + _BATCH_FILES]
                ]
                self.call("POST", f"{path}/files", params={"role": role}, files=parts)
        self.run_job(f"{path}/start", {})

    def export(self, project: str, out: Path, format: ExportFormat) -> None:
        exports = f"{self.path_of(project)}/exports"
        out.write_bytes(
            self.call("GET", f"{exports}/{self.run_job(exports, {'format': format})['id']}").content
        )

    def predict(self, project: str, images: Path, out: Path) -> None:
        out.mkdir()
        for image in images.iterdir():
            form, files = {"project": project, "format": "png"}, {"image": image.read_bytes()}
            (out / f"{image.stem}.png").write_bytes(
                self.call("POST", "/predict", data=form, files=files).content
            )

    def download_model(self, project: str, version: str, out: Path) -> None:
        out.write_bytes(self.call("GET", f"{self.path_of(project)}/models/{version}/download").content)

    def upload_model(self, project: str, archive: Path) -> None:
        self.call("POST", f"{self.path_of(project)}/models", files={"file": archive.read_bytes()})

    def list_models(self, project: str) -> None:
        self.call("GET", f"{self.path_of(project)}/models")

    def promote(self, project: str, version: str) -> None:
        self.call("POST", f"{self.path_of(project)}/models/{version}/promote", json={})

    def add_image(self, project: str, file: Path) -> int:
        files = {"file": (file.name, file.read_bytes())}
        return int(
            self.call("POST", f"{self.path_of(project)}/images", files=files).json()["images"][0]["id"]
        )

    def view(self, image_id: int) -> None:
        self.call("GET", f"/api/images/{image_id}/view")

    def read(self, image_id: int) -> None:
        self.call("GET", f"/api/images/{image_id}/annotation").json()

    def save(self, image_id: int, objects: list[AnnotatedObject], revision: int) -> int:
        work = {"revision": revision, "objects": [item.model_dump() for item in objects], "complete": True}
        return int(self.call("PUT", f"/api/images/{image_id}/annotation", json=work).json()["revision"])

    def walk(self, project: str) -> None:
        path = f"{self.path_of(project)}/images"
        query: dict[str, Any] = {"limit": _PAGE_IMAGES}
        while cursor := self.call("GET", path, params=query).json()["next_cursor"]:
            query["cursor"] = cursor

    def ask(self, image_id: int, boxes: Boxes) -> None:
        self.call("POST", "/predict", data={"image_id": image_id, "boxes": json.dumps(boxes)}).json()

    def prelabel(self, project: str) -> None:
        self.run_job(f"{self.path_of(project)}/prelabel", {})


class Python:
    name = "Python client"

    def __init__(self, server: Server) -> None:
        self.client = server.client()

    def import_files(self, project: str, images: Path, labels: Sequence[Path] = ()) -> None:
        self.client.project(project, create=True).import_files(images, labels)

    def export(self, project: str, out: Path, format: ExportFormat) -> None:
        self.client.project(project).export(out, format)

    def predict(self, project: str, images: Path, out: Path) -> None:
        self.client.project(project).predict_files(images, out)

    def download_model(self, project: str, version: str, out: Path) -> None:
        self.client.project(project).download_model(version, out)

    def upload_model(self, project: str, archive: Path) -> None:
        self.client.project(project).upload_model(archive)

    def list_models(self, project: str) -> None:
        self.client.project(project).models()

    def promote(self, project: str, version: str) -> None:
        self.client.project(project).promote(version)

    def add_image(self, project: str, file: Path) -> int:
        return self.client.project(project).add_image(file)[0].id

    def view(self, image_id: int) -> None:
        self.client.view(image_id)

    def read(self, image_id: int) -> None:
        self.client.annotation(image_id)

    def save(self, image_id: int, objects: list[AnnotatedObject], revision: int) -> int:
        return self.client.save_annotation(image_id, objects, revision=revision, complete=True).revision

    def walk(self, project: str) -> None:
        deque(self.client.project(project).images(), maxlen=0)

    def ask(self, image_id: int, boxes: Boxes) -> None:
        self.client.predict(image_id, boxes=boxes)

    def prelabel(self, project: str) -> None:
        self.client.project(project).prelabel()


class CommandLine:
    name = "Command line"

    def __init__(self, server: Server) -> None:
        self._environment = server.environment

    def run(self, *arguments: object) -> None:
        command = [str(part) for part in (FEWMASK, *arguments)]
        done = subprocess.run(command, env=self._environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)

    def import_files(self, project: str, images: Path, labels: Sequence[Path] = ()) -> None:
        self.run("import", project, images, *(f"--labels={path}" for path in labels))

    def export(self, project: str, out: Path, format: ExportFormat) -> None:
        self.run("export", project, out, "--format", format)

    def predict(self, project: str, images: Path, out: Path) -> None:
        self.run("predict", project, images, "--out", out)

    def download_model(self, project: str, version: str, out: Path) -> None:
        self.run("models", "download", project, version, "--out", out)

    def upload_model(self, project: str, archive: Path) -> None:
        self.run("models", "upload", project, archive)

    def list_models(self, project: str) -> None:
        self.run("models", "list", project)

    def promote(self, project: str, version: str) -> None:
        self.run("models", "promote", project, version)
