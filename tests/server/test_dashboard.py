"""Progress, and the effort that it took."""

from tests.support.api import ok
from tests.support.labels import BOX, MASK, MASKED


def test_the_dashboard_counts_each_object_and_each_retry_once(api, project):
    first, second, _ = project.add_images(3)
    annotator = project.member("annotator")
    for _ in range(2):
        ok(annotator.save(first, [BOX], revision=0, save_id="x", seconds=6, clicks=1))
    ok(annotator.save(first, [BOX | {"mask": MASK}, MASKED], complete=True, seconds=4, clicks=2))
    ok(api.admin.save(second, [BOX], seconds=2, clicks=3))

    board = ok(api.admin.get(f"{project.path}/dashboard"))

    assert {name: count for name, count in board["counts"].items() if count} == {
        "images": 3,
        "unlabelled": 1,
        "started": 1,
        "complete": 1,
        "masked": 1,
        "masks": 2,
        "weak": 1,
    }
    assert [sum(day[name] for day in board["days"]) for name in ("objects", "seconds", "clicks")] == [
        3,
        12,
        6,
    ]
    assert len(board["people"]) == 2
    (own,) = ok(annotator.get(f"{project.path}/dashboard"))["people"]
    assert (own["finished"], own["seconds_per_object"], own["clicks_per_object"]) == (1, 5, 1.5)
