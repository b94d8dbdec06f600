"""Label Studio from its own virtual environment: default SQLite, on loopback, with all reporting off."""

import json
import secrets
import subprocess
import time
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import seconds
from benchmarks.processes import Program, answers, free_port

_QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "FEATURE_FLAGS_OFFLINE": "true",
}
_LAYOUT = """<View><Image name="image" value="$image"/>
<BrushLabels name="tag" toName="image"><Label value="object"/></BrushLabels></View>"""
# Its masks are in a run-length form of its own, which its own library writes. Importing that is not timed.
_ENCODE = """
import json, sys, time
from label_studio_sdk.converter import brush
started = time.perf_counter()
found = [brush.image2annotation(path, "object", "tag", "image")["result"] for path in json.load(sys.stdin)]
print(json.dumps([found, time.perf_counter() - started]))
"""
_FILES_A_REQUEST = 100


class LabelStudio(Program):
    def __init__(self, folder: Path, environment: Path) -> None:
        port, self._token, self._python = free_port(), secrets.token_hex(20), environment / "bin/python"
        self.url = f"http://127.0.0.1:{port}"
        command = [
            *(environment / "bin/label-studio", "start", "--no-browser", "--data-dir", folder / "data"),
            *("--internal-host", "127.0.0.1", "--port", port, "--enable-legacy-api-token"),
            *(
                "--username",
                "benchmark@example.org",
                "--password",
                secrets.token_hex(8),
                "--user-token",
                self._token,
            ),
        ]
        variables = {f"LABEL_STUDIO_{name}": value for name, value in _QUIET.items()}
        variables |= {"LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data"), "XDG_CONFIG_HOME": str(folder)}
        super().__init__(command, folder / "label-studio.log", variables)
        self._http = self.http()
        self._project = ""
        self._mask: Any = None

    def is_ready(self) -> bool:
        return answers(f"{self.url}/health/")

    def http(self) -> httpx.Client:
        headers = {"Authorization": f"Token {self._token}"}
        return httpx.Client(
            base_url=self.url, headers=headers, timeout=600, trust_env=False, follow_redirects=True
        )

    def import_files(self, images: list[Path], masks: list[Path]) -> float:
        made = self._call("POST", "/api/projects/", json={"title": "benchmark", "label_config": _LAYOUT})
        self._project = f"/api/projects/{made.json()['id']}"
        started = time.perf_counter()
        for start in range(0, len(images), _FILES_A_REQUEST):
            files = {
                path.name: (path.name, path.read_bytes()) for path in images[start : start + _FILES_A_REQUEST]
            }
            self._call("POST", f"{self._project}/import?commit_to_project=false", files=files)
        uploading = time.perf_counter() - started
        uploads = self._call("GET", f"{self._project}/file-uploads?all=true").json()
        paths = json.dumps([str(path) for path in masks]).encode()
        output = subprocess.check_output([self._python, "-c", _ENCODE], input=paths)
        results, encoding = json.loads(output.splitlines()[-1])
        self._mask = results[0]
        tasks = [
            {"data": {"image": upload["file"]}, "annotations": [{"result": result}]}
            for upload, result in zip(sorted(uploads, key=lambda upload: upload["id"]), results, strict=True)
        ]
        return float(
            uploading + encoding + seconds(lambda: self._call("POST", f"{self._project}/import", json=tasks))
        )

    def export(self, as_coco: bool) -> None:
        kind = "BRUSH_TO_COCO" if as_coco else "BRUSH_TO_PNG"
        self._call(
            "GET", f"{self._project}/export", params={"exportType": kind, "download_resources": "false"}
        )

    def add_unlabelled(self, count: int) -> None:
        tasks = [{"image": f"/data/upload/{number}.jpg"} for number in range(count)]
        self._call("POST", f"{self._project}/import", json=tasks)

    def list_fifty(self) -> None:
        self._call(
            "GET", "/api/tasks/", params={"project": self._project.rpartition("/")[2], "page_size": 50}
        )

    def fetch(self, image_id: int) -> None:
        self._call("GET", f"/api/tasks/{image_id}/")

    def next(self) -> int:
        return int(self._call("GET", f"{self._project}/next/").json()["id"])

    def save(self, http: httpx.Client, image_id: int) -> httpx.Response:
        return http.post(f"/api/tasks/{image_id}/annotations/", json={"result": self._mask})

    def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        return self._http.request(method, path, **options).raise_for_status()
