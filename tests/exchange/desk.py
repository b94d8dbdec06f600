"""A project driven over HTTP, with its jobs run in the test's own thread, and files to give it."""

import io
import json
import zipfile

import numpy as np
from PIL import Image

from fewmask_ml import masks
from fewmask_server.annotations.reader import read_labels
from tests.support.api import ok
from tests.support.jobs import run_waiting
from tests.support.pictures import encoded, noise

WIDTH, HEIGHT = 96, 64


class Desk:
    def __init__(self, api, classes=()):
        self.api, self.admin, self.project = api, api.admin, api.project(classes)
        self.path = self.project.path

    def another(self, classes=()):
        return Desk(self.api, classes)

    def stage(self, files, *label_sets):
        """Returns the import's path. Each set of labels is sent as its own source."""
        path = f"{self.path}/imports/{ok(self.admin.post(f'{self.path}/imports'))['id']}"
        for number, batch in enumerate([files, *label_sets]):
            parts = [("files", (name, as_bytes(content))) for name, content in batch.items()]
            query = {"role": "labels", "source": f"set{number}"} if number else {}
            if parts:
                ok(self.admin.post(f"{path}/files", files=parts, params=query))
        return path

    def finish(self, started):
        job = ok(started)
        run_waiting(self.api.context)
        return ok(self.admin.get(f"/api/jobs/{job['id']}"))

    def attempt(self, files, *label_sets, **options):
        """The finished job, whether or not it succeeded."""
        return self.finish(self.admin.post(f"{self.stage(files, *label_sets)}/start", json=options))

    def bring(self, files, *label_sets, **options):
        """The report, with `left_out` as a dictionary of reasons."""
        job = self.attempt(files, *label_sets, **options)
        assert job["state"] == "succeeded", job["error"]
        reasons = {}
        for remark in job["result"]["left_out"]:
            reasons[remark["file"]] = reasons.get(remark["file"], "") + remark["reason"]
        return job["result"] | {"left_out": reasons}

    def bring_all(self, files, *label_sets, **options):
        report = self.bring(files, *label_sets, **options)
        assert not report["left_out"], report["left_out"]
        return report

    def export(self, format, **options):
        """The files by name. The job's result is left in `self.exported`."""
        job = self.finish(self.admin.post(f"{self.path}/exports", json={"format": format, **options}))
        assert job["state"] == "succeeded", job["error"]
        self.exported = job["result"]
        with zipfile.ZipFile(
            io.BytesIO(self.admin.get(f"{self.path}/exports/{job['id']}").content)
        ) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def classes(self):
        return {entry["id"]: entry["name"] for entry in ok(self.admin.get(f"{self.path}/classes"))}

    def stored(self):
        """Each image's row, objects and ignored region, by name."""
        return {entry.image.name: entry for entry in read_labels(self.api.context.database, self.project.id)}

    def objects(self, name):
        return self.stored()[name].objects

    def flat(self, name):
        entry = self.stored()[name]
        layers = [(item.class_id, item.mask) for item in entry.objects if item.mask]
        return masks.flatten(layers, entry.image.height, entry.image.width)

    def label(self, name, objects, complete=True, **fields):
        """Saves as a person. An object's mask may be an array."""
        objects = [{"id": f"o{number}", "class_id": 1, **item} for number, item in enumerate(objects)]
        for item in objects:
            if "mask" in item:
                item["mask"] = masks.encode(item["mask"])
        ok(self.admin.save(self.stored()[name].image.id, objects, complete=complete, **fields))


def as_bytes(content):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def photo(seed=0, format="JPEG", size=(WIDTH, HEIGHT), **options):
    return encoded(noise(seed, *size), format, **options)


def binary(mask):
    return encoded(mask.astype(np.uint8) * 255)


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)))


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def unpack(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def block(x0, y0, x1, y1, size=(WIDTH, HEIGHT)):
    mask = np.zeros(size[::-1], bool)
    mask[y0:y1, x0:x1] = True
    return mask


def disc(x=40, y=30, radius=18):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    return (columns - x) ** 2 + (rows - y) ** 2 <= radius**2


def coco(file_names, annotations, categories=((1, "thing"),), size=(WIDTH, HEIGHT)):
    images = [
        {"id": number, "file_name": name, "width": size[0], "height": size[1]}
        for number, name in enumerate(file_names, 1)
    ]
    listed = [
        {"id": number, "image_id": 1, "category_id": 1, **item} for number, item in enumerate(annotations, 1)
    ]
    classes = [{"id": number, "name": name} for number, name in categories]
    return {"images": images, "annotations": listed, "categories": classes}
