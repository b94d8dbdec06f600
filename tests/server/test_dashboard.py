"""Progress, and the effort that it took."""

from tests.support.api import ok
from tests.support.labels import BOX, MASK, MASKED
from tests.support.pictures import rectangle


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


def test_a_reviewer_who_labels_nothing_is_shown_with_their_verdicts(api, project):
    reviewer, images = project.member("reviewer"), project.add_images(4)
    for image, decision in zip(images, ("accept", "accept", "fix", "send_back"), strict=True):
        ok(api.admin.save(image, [MASKED], complete=True))
        ok(
            reviewer.post(
                f"/api/images/{image}/review", json={"revision": 1, "decision": decision, "comment": "x"}
            )
        )

    people = {each["user_id"]: each for each in ok(api.admin.get(f"{project.path}/dashboard"))["people"]}

    assert people[reviewer.id]["reviews"] == {"accepted": 2, "fixed": 1, "sent_back": 1}
    assert not any(people[api.admin.id]["reviews"].values())


def test_class_sizes_are_of_confirmed_masks_on_live_images_after_merging(api):
    project = api.project(["spot", "merged", "only boxes"])
    kept, deleted = project.add_images(2)
    strips = [{"id": str(n), "class_id": 1 + n % 2, "mask": rectangle(0, 0, n, 10)} for n in range(1, 12)]
    ok(api.admin.save(kept, [*strips, BOX | {"class_id": 3}, MASKED | {"state": "suggested"}]))
    ok(api.admin.save(deleted, [MASKED]))
    ok(api.admin.delete(f"/api/images/{deleted}"))
    ok(api.admin.post(f"{project.path}/classes/2/merge", json={"into": 1}))

    assert ok(api.admin.get(f"{project.path}/class-sizes")) == [
        {"class_id": 1, "measured": 11, "small": 20, "median": 60, "large": 100}
    ]
