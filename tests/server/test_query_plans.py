"""The busiest requests must not visit a project's images one by one, whatever its size."""

import hashlib

import pytest
from sqlalchemy import event

from fewmask_server.images.rows import new_image
from tests.support.api import ok
from tests.support.labels import MASKED

IMAGES = 4000


@pytest.fixture(scope="module")
def database_kind():
    """Its planner has no statistics to go by, and it can count the steps that a query takes."""
    return "sqlite"


def test_work_does_not_grow_with_the_project(api, project):
    database = api.context.database
    same = dict.fromkeys(("media_type", "view_type", "view_key"), "x") | {
        "size_bytes": 1,
        "width": 96,
        "height": 64,
    }
    finished = {"complete": True, "state": "complete", "mask_count": 1, "labelled_by": api.admin.id}
    with database.write() as session:
        session.add_all(
            new_image(
                project_id=project.id,
                name=str(n),
                sha256=hashlib.sha256(bytes(n)).hexdigest(),
                **same,
                **(finished if n < IMAGES / 2 else {}),
            )
            for n in range(IMAGES)
        )
    ok(api.admin.post(f"{project.path}/queue/next"))
    steps = []

    @event.listens_for(database.engine, "checkout")
    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: steps.append(100), 100)

    queries = [
        "",
        "order=newest",
        "order=name",
        "order=doubt",
        "order=dispute",
        "state=unlabelled",
        "state=rejected",
        "has=weak",
        "has=suggestions",
        "assignee_id=99",
        "labelled_by=99",
    ]
    requests = [
        *(
            ("GET", f"{project.path}/{listing}?limit=5&{query}", None)
            for listing in ("images", "cards")
            for query in queries
        ),
        *(
            ("POST", f"{project.path}/queue/next", {"mode": mode})
            for mode in ("label", "confirm", "masks", "review", "second_look")
        ),
        ("GET", f"/api/images/{IMAGES // 2}", None),
        ("GET", f"/api/images/{IMAGES // 2}/neighbours", None),
        ("GET", f"{project.path}/contributors", None),
        ("GET", f"{project.path}/class-sizes", None),
        ("PUT", f"/api/images/{IMAGES}/annotation", {"revision": 0, "objects": [MASKED], "seconds": 1}),
    ]
    for method, path, body in requests:
        steps.clear()
        ok(api.admin.request(method, path, json=body))
        assert sum(steps) < IMAGES, (path, body)
    ok(api.admin.get(f"{project.path}/images?search=nowhere"))
    assert sum(steps) > IMAGES, "A search does visit every name, so this count is able to fail."
