"""What the server has promised, and every broken promise."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from io import BytesIO

import httpx
import numpy as np
from PIL import Image

SIDE = 96
ENDED = ("succeeded", "failed", "cancelled")
# "Try again" is a fair answer while a part is down. Any other refusal is a fault.
TRY_AGAIN = (429, 503, 507)


class NoAnswer(Exception):
    """The request may or may not have taken effect."""


@dataclass
class Ledger:
    saves: dict = field(default_factory=dict)
    """By image id: the revision and objects of the last acknowledged save."""
    uploads: set = field(default_factory=set)
    imports: dict = field(default_factory=dict)
    """By job id: the names of the images that it was given."""
    exports: set = field(default_factory=set)
    models: set = field(default_factory=set)
    endings: dict = field(default_factory=dict)
    """By job id: how it looked when it was first seen to have ended."""
    counts: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, what):
        with self.lock:
            self.counts[what] += 1

    def expect(self, condition, fault):
        if not condition:
            self.faults.append(fault)

    def note_jobs(self, jobs):
        for job in jobs:
            ending = (job["state"], job["attempt"], job["finished_at"], job["result"])
            if job["state"] in ENDED or job["id"] in self.endings:
                first = self.endings.setdefault(job["id"], ending)
                self.expect(first == ending, f"Job {job['id']} ended as {first}, and later was {ending}.")


class Api:
    def __init__(self, server, ledger):
        self.http, self.ledger = server.http(timeout=120), ledger

    def __call__(self, method, path, **options):
        try:
            response = self.http.request(method, path, **options)
        except httpx.TransportError as error:
            raise NoAnswer from error
        if response.status_code in TRY_AGAIN:
            self.ledger.count(f"refused with {response.status_code}")
            raise NoAnswer
        if not response.is_success:
            raise AssertionError(f"{method} {path} answered {response.status_code}: {response.text[:300]}")
        return response


def pixels_of(name):
    """An image is known from its name, so even one whose upload was never acknowledged can be checked."""
    random = np.random.default_rng(list(name.encode()))
    pixels = random.integers(0, 100, (SIDE, SIDE, 3), np.uint8)
    pixels[mask_of(name) > 0] += 150
    return pixels


def mask_of(name):
    x, y = np.random.default_rng(list(name.encode())).integers(4, SIDE // 2, 2)
    mask = np.zeros((SIDE, SIDE), np.uint8)
    mask[y : y + SIDE // 3, x : x + SIDE // 3] = 255
    return mask


def encoded(pixels, name):
    buffer = BytesIO()
    Image.fromarray(pixels).save(buffer, name.rpartition(".")[2])
    return buffer.getvalue()


def labelled_files(names):
    """The parts of an import of these images, each with its mask."""
    images = [(f"images/{name}", encoded(pixels_of(f"images/{name}"), name)) for name in names]
    masks = [(f"masks/{name}", encoded(mask_of(f"images/{name}"), name)) for name in names]
    return [("files", part) for part in images + masks]
