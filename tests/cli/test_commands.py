"""The project commands, as processes against a real server."""

import csv
import json
import signal
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from benchmarks.harness import FEWMASK
from benchmarks.processes import free_port, wait_until
from fewmask.commands import exchange, learning
from fewmask.errors import ClientError
from fewmask_ml import catalogue
from fewmask_server.exchange.schemas import ExportFormat
from tests.support.pictures import blob

NAMES = ["a.jpg", "b.png", "site 1/é.png", 'say "hi" 100%.png', "c.png", "d.png"]
TINY = ["--set", "encoder=convnext_atto", "--set", "size=96"]


@pytest.fixture
def data_set(tmp_path):
    """Writes `images/` and `masks/`, and returns the masks by their names."""
    truth = {}
    for seed, name in enumerate(NAMES):
        pixels, mask = blob(seed)[:2]
        mask_name = f"{name[:-4]}.png"
        truth[mask_name] = np.asarray(mask) > 0
        for path, content in ((f"images/{name}", pixels), (f"masks/{mask_name}", truth[mask_name])):
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(content).save(tmp_path / path)
    return truth


def masks_in(folder):
    return {
        path.relative_to(folder).as_posix(): np.asarray(Image.open(path)) for path in folder.rglob("*.png")
    }


def test_masks_come_back_as_they_went_in(run, name, data_set, tmp_path):
    (tmp_path / "images/broken.jpg").write_bytes(b"not an image")
    (tmp_path / "images/gone.jpg").symlink_to("nowhere")
    (tmp_path / "images/loop").symlink_to(".")
    printed = run("import", name, "images", "--labels", "masks")
    assert "6 added" in printed
    assert "Left out: 2" in printed
    assert "0 added, 6 already" in run("import", name, "images", "--labels", "masks")
    for _ in range(2):
        run("export", name, "out", "--format", "masks")
    exported = masks_in(tmp_path / "out")
    assert exported.keys() == data_set.keys()
    assert all(np.array_equal(exported[key], data_set[key]) for key in data_set)
    run("export", name, "coco", "--format", "coco")
    assert len(json.loads((tmp_path / "coco/annotations.json").read_text())["images"]) == 6
    run("export", name, "out", "--state", "complete", "--filter", "search=site")
    assert list(masks_in(tmp_path / "out")) == ["site 1/é.png"]

    before = masks_in(tmp_path / "images")
    assert "would overwrite" in run("export", name, "images", fails=True)
    assert "would overwrite" in run("predict", name, "images", "--out", "images", fails=True)
    after = masks_in(tmp_path / "images")
    assert before.keys() == after.keys()
    assert all(np.array_equal(before[key], after[key]) for key in before)


def test_an_import_is_tried_failed_and_undone(run, client, name, data_set, tmp_path):
    projects = len(client.projects())
    printed = run("import", name, "images", "--labels", "masks", "--dry-run", "--class", "blob")
    assert "Labels masks/*.png" in printed and "Class blob (new, from object): 6 objects" in printed
    assert len(client.projects()) == projects
    assert "none could be read" in run(
        "import", name, "images", "--labels", "masks", "--skip", "masks/*", "--skip", "é.png", fails=True
    )
    assert "5 moved to the trash" in run("undo-import", name)


def test_train_predict_and_move_a_model(run, client, name, data_set, tmp_path):
    run("import", name, "images", "--labels", "masks")
    assert "model" in run("predict", name, "images", "--out", "out", fails=True)
    trained = json.loads(run("train", name, "--method", "pnl", "--minutes", 0.2, "--seed", 3, *TINY))
    assert trained.keys() >= {"versions", "live"}
    (version,) = trained["versions"]
    assert version["settings"]["size"] == 96

    other = client.create_project(f"{name} copy", ["object"])
    run("models", "download", name, version["name"], "--out", "model.zip")
    uploaded = run("models", "upload", other.name, "model.zip").strip()
    assert f"no prompt {uploaded}" in run("models", "promote", other.name, uploaded)
    assert uploaded in run("models", "list", other.name)

    (tmp_path / "images/a.png").write_bytes((tmp_path / "images/b.png").read_bytes())
    (tmp_path / "images/._a.png").write_bytes(b"macOS")
    (tmp_path / "images/broken.jpg").write_bytes(b"not an image")
    assert "1 images have no mask" in run("predict", other.name, "images", "--out", "out", fails=True)
    predicted = masks_in(tmp_path / "out")
    assert predicted.keys() == {*data_set, "a.jpg.png", "a.png.png"} - {"a.png"}
    assert all(mask.shape == data_set["b.png"].shape and mask.max() <= 1 for mask in predicted.values())

    other.predict_files(tmp_path / "images", tmp_path / "numbered", format="instances")
    as_table = ["--out", "table", "--format", "measurements", "--pixel-size", "2mm"]
    run("predict", other.name, "images", *as_table, fails=True)
    with (tmp_path / "table/images.csv").open(encoding="utf-8-sig") as table:
        totals = {row["image"]: row for row in csv.DictReader(table)}
    numbered = np.asarray(Image.open(tmp_path / "numbered/b.tif"))
    assert len(totals) == len(predicted) and np.array_equal(numbered > 0, predicted["b.png"] > 0)
    assert int(totals["b.png"]["count"]) == numbered.max()
    assert float(totals["b.png"]["real_area"]) == 4 * predicted["b.png"].sum()

    # An earlier prediction is replaced, whatever it shows. Once a person has edited it, it is theirs.
    Image.new("RGB", (40, 30)).save(tmp_path / "images/b.png")
    other.predict_files(tmp_path / "images", tmp_path / "out")
    with Image.open(tmp_path / "out/b.png") as mask:
        assert mask.size == (40, 30)
        comment = PngInfo()
        comment.add_text("Comment", mask.text["Comment"])
        mask.putpixel((0, 0), 7)
        mask.save(tmp_path / "out/b.png", pnginfo=comment)
    (tmp_path / "out/a.jpg.png").unlink()
    for folder in (tmp_path / "out", tmp_path / "masks"):
        before = {path: path.read_bytes() for path in folder.rglob("*.png")}
        with pytest.raises(ClientError, match=r"would overwrite .*b\.png"):
            other.predict_files(tmp_path / "images", folder)
        assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before


def test_ctrl_c_cancels_the_job(client, live_server, name, data_set, tmp_path):
    project = client.create_project(name)
    project.import_files(tmp_path / "images", tmp_path / "masks")
    command = [FEWMASK, "train", name, "--method", "pnl", "--minutes", "5", *TINY]
    with subprocess.Popen(
        command,
        env=live_server.environment,
        stderr=subprocess.PIPE,
        # A test run in the background would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as training:
        assert b"%" in training.stderr.readline()
        training.send_signal(signal.SIGINT)
        assert training.wait(60) != 0
    wait_until(lambda: project.jobs()[0].state == "cancelled", 60, "the job to be cancelled")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["export", "missing", "out"], "no project named 'missing'"),
        (["import", "p", "nowhere"], "does not exist"),
        (["import", "p", ".", "--background", "zero"], "neither a mask value"),
        (["train", "p", "--set", "size"], "KEY=VALUE"),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, cause):
    assert cause in run(*arguments, fails=True)


def test_training_without_masks_fails_with_the_cause(run, client, name):
    client.create_project(name)
    assert "mask" in run("train", name, fails=True)
    assert "steps cannot be 0" in run("train", name, "--steps", 0, fails=True)


def test_a_local_server_is_found_and_its_token_goes_nowhere_else(run, client, live_server, name, tmp_path):
    client.create_project(name)
    local = {"XDG_STATE_HOME": live_server.variables["XDG_STATE_HOME"]}
    assert "Live:" in run("models", "list", name, environment=local)
    elsewhere = {**local, "FEWMASK_URL": f"http://127.0.0.1:{free_port()}"}
    assert "no token" in run("models", "list", name, environment=elsewhere, fails=True)
    assert "did not answer" in run(
        "models", "list", name, environment={**elsewhere, "FEWMASK_TOKEN": "x"}, fails=True
    )
    assert "fewmask serve" in run(
        "models", "list", name, environment={"XDG_STATE_HOME": str(tmp_path)}, fails=True
    )


@pytest.mark.parametrize(
    ("module", "unwanted"), [("fewmask.main", ["numpy", "httpx", "pydantic"]), ("fewmask.client", ["torch"])]
)
def test_commands_import_nothing_heavy(module, unwanted):
    check = f"import sys, {module}; sys.exit(', '.join(set({unwanted}) & set(sys.modules)) or None)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_commands_offer_what_the_server_has():
    assert get_args(exchange.Format) == get_args(ExportFormat)
    assert get_args(learning.Method) == get_args(catalogue.Method)
