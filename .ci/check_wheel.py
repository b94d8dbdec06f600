"""Builds the wheel, and checks that outside the checkout, with no Node, it serves, trains and predicts."""

import os
import re
import site
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import Server, temporary_folder
from benchmarks.processes import wait_until
from fewmask.demo import IMAGES, PROJECT

ROOT = Path(__file__).resolve().parents[1]


def install(folder: Path) -> Path:
    """A new environment with the wheel. It borrows this one's libraries, which saves copying PyTorch."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    environment = folder / "environment"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", *folder.glob("*.whl")], check=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    return environment / "bin"


def check(server: Server) -> None:
    http, client = server.http(), server.client()
    (script, *_) = re.findall(r'src="(/assets/[^"]+\.js)"', http.get("/").text)
    assert "javascript" in http.get(script).headers["content-type"]
    wait_until(
        lambda: client.projects() and len(list(client.project(PROJECT).images())) == IMAGES, 120, "the demo"
    )
    project = client.project(PROJECT)
    (version,) = project.train("prompt", minutes=0.4).versions
    reply = client.predict(next(project.images()).id, boxes=[[40, 40, 160, 160]], model=version.name)
    assert (reply.model, len(reply.objects)) == (version.name, 1)


with temporary_folder() as scratch:
    programs = install(scratch)
    os.chdir(scratch)
    variables = {"PATH": str(programs), "PYTHONPATH": ""}
    installed = Server(scratch, variables, "--demo")
    installed.command[0] = str(programs / "fewmask")
    with installed:
        check(installed)
print("The wheel serves, migrates, trains and predicts.")
