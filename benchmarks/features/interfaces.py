"""The same features through plain REST, the Python client and the command line."""

import subprocess
import time
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import httpx

from benchmarks.harness import FEWMASK, Server
from fewmask.client.local_files import files_under
from fewmask_server.exchange.schemas import ExportFormat

_BATCH_FILES = 200


class Interface(Protocol):
    name: str

    def import_files(self, project: str, images: Path, labels: Path) -> None: ...
    def export(self, project: str, out: Path, format: ExportFormat) -> None: ...
    def predict(self, project: str, images: Path, out: Path) -> None: ...
    def download_model(self, project: str, version: str, out: Path) -> None: ...
    def upload_model(self, project: str, archive: Path) -> None: ...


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

    def import_files(self, project: str, images: Path, labels: Path | None = None) -> None:
        imports = f"{self.path_of(project)}/imports"
        path = f"{imports}/{self.call('POST', imports).json()['id']}"
        for role, root in (("auto", images), ("labels", labels)):
            files = files_under(root) if root else []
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


class Python:
    name = "client"

    def __init__(self, server: Server) -> None:
        self.client = server.client()

    def import_files(self, project: str, images: Path, labels: Path) -> None:
        self.client.project(project, create=True).import_files(images, labels)

    def export(self, project: str, out: Path, format: ExportFormat) -> None:
        self.client.project(project).export(out, format)

    def predict(self, project: str, images: Path, out: Path) -> None:
        self.client.project(project).predict_files(images, out)

    def download_model(self, project: str, version: str, out: Path) -> None:
        self.client.project(project).download_model(version, out)

    def upload_model(self, project: str, archive: Path) -> None:
        self.client.project(project).upload_model(archive)


class CommandLine:
    name = "command line"

    def __init__(self, server: Server) -> None:
        self._environment = server.environment

    def run(self, *arguments: object) -> None:
        command = [str(part) for part in (FEWMASK, *arguments)]
        done = subprocess.run(command, env=self._environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)

    def import_files(self, project: str, images: Path, labels: Path) -> None:
        self.run("import", project, images, "--labels", labels)

    def export(self, project: str, out: Path, format: ExportFormat) -> None:
        self.run("export", project, out, "--format", format)

    def predict(self, project: str, images: Path, out: Path) -> None:
        self.run("predict", project, images, "--out", out)

    def download_model(self, project: str, version: str, out: Path) -> None:
        self.run("models", "download", project, version, "--out", out)

    def upload_model(self, project: str, archive: Path) -> None:
        self.run("models", "upload", project, archive)
