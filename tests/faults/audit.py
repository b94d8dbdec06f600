"""Once everything is up again: is all that was promised there, and all that is there whole?"""

from collections import Counter
from io import BytesIO
from zipfile import ZipFile

import numpy as np
from PIL import Image

from benchmarks.processes import wait_until
from fewmask_ml import masks
from tests.faults.ledger import ENDED, encoded, mask_of, pixels_of
from tests.faults.traffic import PATIENCE, check_save, until_answered


def audit(traffic, model=None):
    api, ledger = traffic.api, traffic.ledger

    def all_ended():
        return all(job["state"] in ENDED for job in until_answered(traffic.jobs))

    wait_until(all_ended, PATIENCE, "every job to end", pause=0.5)
    jobs = {job["id"]: job for job in traffic.jobs()}
    for image_id in ledger.saves:
        check_save(api, image_id)
    _audit_jobs(traffic, jobs, _audit_images(traffic))
    _audit_models(traffic, jobs, model)


def _audit_images(traffic):
    api, ledger = traffic.api, traffic.ledger
    images, query = [], {"limit": 1000}
    while True:
        page = api("GET", f"{traffic.project}/images", params=query).json()
        images += page["items"]
        if page["next_cursor"] is None:
            break
        query["cursor"] = page["next_cursor"]
    by_name = {image["name"]: image for image in images}
    ledger.expect(len(by_name) == len(images), "An image was added twice.")
    ledger.expect(ledger.uploads <= by_name.keys(), f"Uploads were lost: {ledger.uploads - by_name.keys()}")
    for name, image in by_name.items():
        view, original = (
            api("GET", f"/api/images/{image['id']}/{part}").content for part in ("view", "original")
        )
        ledger.expect(np.array_equal(Image.open(BytesIO(view)), pixels_of(name)), f"{name} has a wrong view.")
        ledger.expect(original == encoded(pixels_of(name), name), f"{name} has a wrong original.")
    return by_name


def _audit_jobs(traffic, jobs, images):
    api, ledger = traffic.api, traffic.ledger
    lost = (ledger.imports.keys() | ledger.exports) - jobs.keys()
    ledger.expect(not lost, f"Jobs were lost: {lost}")
    for job in jobs.values():
        ledger.count(f"{job['kind']} jobs {job['state']}")
        if job["attempt"] > 1:
            ledger.count("jobs that were taken up again")
        if job["state"] == "failed":
            gave_up = job["attempt"] >= 3 and "failed 3 times" in job["error"]
            ledger.expect(gave_up, f"Job {job['id']} failed in attempt {job['attempt']}: {job['error']}")
        if job["state"] != "succeeded":
            continue
        for name in ledger.imports.get(job["id"], ()):
            objects = (
                api("GET", f"/api/images/{images[name]['id']}/annotation").json()["objects"]
                if name in images
                else []
            )
            right = [item["mask"] for item in objects] == [masks.encode(mask_of(name) > 0)]
            ledger.expect(right, f"Job {job['id']} succeeded, but {name} has {len(objects)} objects.")
        if job["kind"] == "export":
            archive = ZipFile(BytesIO(api("GET", f"{traffic.project}/exports/{job['id']}").content))
            whole = archive.testzip() is None and "manifest.json" in archive.namelist()
            ledger.expect(whole, f"Export {job['id']} is not whole.")


def _audit_models(traffic, jobs, model):
    api, ledger = traffic.api, traffic.ledger
    versions = {
        version["name"]: version for version in api("GET", f"{traffic.project}/models").json()["versions"]
    }
    ledger.expect(ledger.models <= versions.keys(), f"Models were lost: {ledger.models - versions.keys()}")
    made = Counter(version["job_id"] for version in versions.values())
    for job in jobs.values():
        if job["kind"] == "train":
            allowed = (1,) if job["state"] == "succeeded" else (0, 1)
            ledger.expect(made[job["id"]] in allowed, f"Job {job['id']} made {made[job['id']]} versions.")
    for name, version in versions.items():
        weights = _weights(api("GET", f"{traffic.project}/models/{name}/download").content)
        if version["uploaded"]:
            ledger.expect(weights == _weights(model), f"{name} differs from what was uploaded.")
        else:
            form = {"image_id": next(iter(ledger.saves)), "boxes": "[[10, 10, 60, 60]]", "model": name}
            reply = until_answered(lambda form=form: api("POST", "/predict", data=form)).json()
            ledger.expect(reply["model"] == name and reply["objects"], f"{name} answered {reply}.")


def _weights(archive):
    with ZipFile(BytesIO(archive)) as zipped:
        (name,) = (name for name in zipped.namelist() if name.endswith(".safetensors"))
        return zipped.read(name)
