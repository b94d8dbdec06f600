"""Many people label at once, and then far too many ask for masks.

    python -m benchmarks.load DATA/polyps/train [--mode embedded|scaled] [--seconds 300]

Everything runs on this machine, the people included. Requests are timed from when they were due, so a server
that falls behind cannot hide it.
"""

import argparse
import random
import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.harness import Server, duration, machine, percentile, print_table, temporary_folder
from benchmarks.services import scaled_out

MODES = ("embedded", "scaled")
SAVE_SECONDS, BOX_SECONDS = 1.0, 5.0
REFUSED = (429, 503)
CROWD = 200


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=lambda: {"save": [], "box": [], "refusal": []})
    errors: list[str] = field(default_factory=list)

    def time(self, kind: str, due: float, request: Callable[[], httpx.Response]) -> httpx.Response | None:
        try:
            reply = request()
        except httpx.TransportError as error:
            self.errors.append(f"{kind}: {error!r}")
            return None
        if kind == "box" and reply.status_code in REFUSED and "Retry-After" in reply.headers:
            kind = "refusal"
        elif not reply.is_success:
            self.errors.append(f"{kind}: {reply.status_code} {reply.text[:200]}")
            return None
        self.seconds[kind].append(time.monotonic() - due)
        return reply

    def figures(self) -> dict[str, object]:
        saves, boxes, refusals = self.seconds.values()
        return {
            "saves": len(saves),
            "save p50, p95, p99": _spread(saves),
            "boxes answered": len(boxes),
            "box p50, p95, p99": _spread(boxes),
            "boxes refused": f"{len(refusals)} ({len(refusals) / max(1, len(boxes + refusals)):.1%})",
            "refusal p50, p95, p99": _spread(refusals),
            "errors": len(self.errors),
        }


class Person:
    """Has an account and images of their own. Every box is on another image, the costliest case."""

    def __init__(
        self, admin: httpx.Client, project_id: int, images: list[dict[str, Any]], number: int
    ) -> None:
        self.images, self.chance = images, random.Random(number)
        self.http = httpx.Client(
            base_url=admin.base_url, headers={"X-Fewmask": "1"}, timeout=60, trust_env=False, verify=False
        )
        link = admin.post("/api/invitations", json={"project_id": project_id}).raise_for_status().json()
        account = {"username": f"person-{number}", "password": secrets.token_hex(12)}
        self.http.post(
            "/api/auth/join", json={**account, "token": link["path"].split("#")[1]}
        ).raise_for_status()

    def save(self, tally: Tally, due: float) -> None:
        image = self.chance.choice(self.images)
        objects = [{**item, "box": self._box(image)} for item in image["objects"]]
        work = {
            "revision": image["revision"],
            "objects": objects,
            "complete": True,
            "seconds": 1,
            "clicks": 1,
        }
        work["save_id"] = secrets.token_hex(8)
        if reply := tally.time(
            "save", due, lambda: self.http.put(f"/api/images/{image['id']}/annotation", json=work)
        ):
            image["revision"] = reply.json()["revision"]

    def draw_box(self, tally: Tally, due: float) -> httpx.Response | None:
        image = self.chance.choice(self.images)
        form = {"image_id": image["id"], "boxes": str([self._box(image)])}
        return tally.time("box", due, lambda: self.http.post("/predict", data=form))

    def _box(self, image: dict[str, Any]) -> list[float]:
        shares = [self.chance.uniform(*bounds) for bounds in [(0.1, 0.4)] * 2 + [(0.6, 0.9)] * 2]
        return [
            share * side for share, side in zip(shares, [image["width"], image["height"]] * 2, strict=True)
        ]


def _spread(values: list[float]) -> str:
    return ", ".join(duration(percentile(values, share)) for share in (0.5, 0.95, 0.99)) if values else "-"


def _ticks(period: float, seconds: float, chance: random.Random) -> Iterator[float]:
    start = time.monotonic() + chance.uniform(0, period)
    for tick in range(round(seconds / period)):
        time.sleep(max(0, start + tick * period - time.monotonic()))
        yield start + tick * period


def _work(server: Server, people: list[Person], seconds: float, crowd: int = 0) -> dict[str, object]:
    """The `crowd` asks for masks without a pause, but for the Retry-After that it is given."""
    tally, end = Tally(), time.monotonic() + seconds

    def keep(act: Callable[[Tally, float], object], period: float, person: Person) -> None:
        for due in _ticks(period, seconds, person.chance):
            act(tally, due)

    def press(person: Person) -> None:
        time.sleep(person.chance.random())
        while time.monotonic() < end:
            reply = person.draw_box(tally, time.monotonic())
            time.sleep(float(reply.headers.get("Retry-After", 0)) if reply else 1)

    memory, cpu_before = [], _cpu_seconds(server)
    with ThreadPoolExecutor(2 * len(people) + crowd) as pool:
        running = [pool.submit(keep, person.save, SAVE_SECONDS, person) for person in people]
        running += [pool.submit(keep, person.draw_box, BOX_SECONDS, person) for person in people]
        running += [pool.submit(press, people[number % len(people)]) for number in range(crowd)]
        for _ in range(5):
            time.sleep(seconds / 5)
            memory.append(f"{server.memory_megabytes(alone=True):.0f}")
        for each in running:
            each.result()
    for error, count in Counter(tally.errors).most_common(3):
        print(f"{count} times: {error}")
    return {
        **tally.figures(),
        "API process, cores used": f"{(_cpu_seconds(server) - cpu_before) / seconds:.2f}",
        "API process, MB at each fifth": ", ".join(memory),
    }


def _cpu_seconds(server: Server) -> float:
    with suppress(psutil.NoSuchProcess, IndexError):
        return float(sum(server.family()[0].cpu_times()[:2]))
    raise RuntimeError(f"The server died:\n{server.log.read_text()[-3000:]}")


def _set_up(server: Server, admin: httpx.Client, options: argparse.Namespace) -> list[Person]:
    with server.client() as client:
        project = client.create_project("load")
        project.import_files(options.data / "images", options.data / "masks")
        (version,) = project.train("prompt", options.train_minutes).versions
        project.promote(version.name)
        images = [
            {**image.model_dump(), **client.annotation(image.id).model_dump(mode="json")}
            for image in project.images()
        ]
        if len(images) < options.people:
            raise SystemExit("There are fewer images than people.")
        people = [Person(admin, project.id, images[n :: options.people], n) for n in range(options.people)]
        # The model is compiled in the background, and the people should meet it as it then stays.
        deadline = time.monotonic() + options.warm_up_seconds
        while time.monotonic() < deadline:
            client.predict(images[0]["id"], boxes=[[1, 1, 50, 50]])
            time.sleep(0.5)
    return people


def measure(mode: str, options: argparse.Namespace) -> dict[str, dict[str, object]]:
    with ExitStack() as stack:
        folder = stack.enter_context(temporary_folder())
        variables = {"FEWMASK_TRAINING_YIELDS": "0"}
        if mode == "scaled":
            server = stack.enter_context(scaled_out(folder, variables)).server
        else:
            server = stack.enter_context(Server(folder, variables))
        people = _set_up(server, stack.enter_context(server.http()), options)
        return {
            mode: _work(server, people, options.seconds),
            f"{mode}, with a crowd": _work(server, people, min(options.seconds, 20), CROWD),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with images/ and masks/")
    parser.add_argument("--mode", choices=MODES, action="append", help="unless given, both")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--people", type=int, default=50)
    parser.add_argument("--train-minutes", type=float, default=0.5)
    parser.add_argument("--warm-up-seconds", type=float, default=20)
    options = parser.parse_args()
    columns = {name: run for mode in options.mode or MODES for name, run in measure(mode, options).items()}
    print(f"{options.people} people for {options.seconds:g} s; a crowd is {CROWD} more. {machine()}\n")
    names = next(iter(columns.values()))
    print_table(["", *columns], [[name, *(run[name] for run in columns.values())] for name in names])


if __name__ == "__main__":
    main()
