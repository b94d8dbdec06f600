"""Projects and their classes."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from fewmask_server.errors import Busy
from fewmask_server.projects import recounts
from fewmask_server.projects.classes import create_class
from fewmask_server.projects.colors import default_color
from fewmask_server.trash.purge import purge
from tests.support.api import ok, refused
from tests.support.labels import BOX, MASKED


def classes_of(annotation, key="objects"):
    return [item["class_id"] for item in annotation[key]]


def test_a_project_is_seen_by_its_members_and_changed_by_its_admins(api, project):
    maker, annotator = api.person(), project.member("annotator")
    made = ok(maker.post("/api/projects", json={"name": "  Brücken  "}))

    assert (made["name"], made["role"]) == ("Brücken", "admin")
    assert [seen["id"] for seen in ok(maker.get("/api/projects"))] == [made["id"]]
    assert [seen["id"] for seen in ok(api.admin.get("/api/projects", params={"name": "Brücken"}))] == [
        made["id"]
    ]
    assert "already" in refused(api.admin.patch(project.path, json={"name": "Brücken"}), 409)
    refused(maker.post("/api/projects", json={"name": " "}), 422)
    refused(maker.get(project.path), 404)
    refused(annotator.patch(project.path, json={"description": "Mine"}), 403)
    ok(api.admin.patch(project.path, json={"description": "Colon"}))
    assert ok(annotator.get(project.path))["description"] == "Colon"


def test_class_ids_are_never_given_out_twice(api, project):
    path = f"{project.path}/classes"
    ok(api.admin.delete(f"{path}/2"))
    ok(api.admin.post(f"{project.path}/trash/erase", json={"class_ids": [2]}))
    with ThreadPoolExecutor(4) as threads:
        made = list(
            threads.map(lambda name: ok(api.admin.post(path, json={"name": name})), ["tool", "10", "b", "c"])
        )
    with api.context.database.write() as session:
        wanted = [create_class(session, project.id, f"was {n}", wanted_id=n).id for n in (2, 40, 0)]

    assert sorted(row["id"] for row in made) == [3, 4, 5, 6]
    assert len({row["color"] for row in made}) == 4
    assert wanted == [7, 40, 41]


def test_default_colours_have_no_near_twins_and_keep_clear_of_chosen_ones(api, project):
    def least_difference(colors):
        looks = rgb2lab(np.array([list(bytes.fromhex(color[1:])) for color in colors], np.uint8))
        return min(deltaE_ciede2000(*pair) for pair in combinations(looks, 2))

    assert least_difference(map(default_color, range(1, 13))) > 16
    path = f"{project.path}/classes"
    ok(api.admin.patch(f"{path}/1", json={"color": default_color(3)}))
    ok(api.admin.post(path, json={"name": "third"}))
    assert least_difference(row["color"] for row in ok(api.admin.get(path))) > 16


def test_a_class_is_renamed_recoloured_and_explained(api, project):
    path = f"{project.path}/classes"
    change = {"name": "adenoma", "color": "#AA00ff", "instructions": "Leave out the stalk."}
    ok(api.admin.patch(f"{path}/1", json=change))

    assert ok(api.admin.get(path))[0] == change | {"id": 1, "color": "#aa00ff", "source_id": None}
    refused(api.admin.patch(f"{path}/2", json={"name": "adenoma"}), 409)
    refused(api.admin.patch(f"{path}/2", json={"color": "red; x"}), 422)
    refused(api.admin.post(f"{path}/2/merge", json={"into": 2}), 422)
    refused(project.member("annotator").post(path, json={"name": "mine"}), 403)


def test_a_merge_takes_late_saves_along_and_can_be_undone(api, project):
    first, second = project.add_images(2)
    ok(api.admin.save(first, [BOX, MASKED]))
    ok(api.admin.post(f"{project.path}/classes/2/merge", json={"into": 1}))

    merged = api.admin.annotation(first)
    assert classes_of(merged) == [1, 1]
    ok(api.admin.save(first, merged["objects"], revision=1, complete=True))
    assert ok(api.admin.save(second, [MASKED]))["orphaned"] == []
    assert classes_of(api.admin.annotation(second)) == [1]
    assert ok(api.admin.get(f"{project.path}/class-usage")) == [
        {"class_id": 1, "images": 2, "masks": 2, "weak": 1}
    ]
    assert ok(api.admin.get(f"{project.path}/images/count?class_id=1")) == {"total": 2}

    ok(api.admin.post(f"{project.path}/trash/restore", json={"class_ids": [2]}))
    assert classes_of(api.admin.annotation(first)) == [1, 2]


def test_a_deleted_class_keeps_its_objects_through_later_saves(api, project):
    (image,) = project.add_images(1)
    ok(api.admin.save(image, [MASKED]))
    ok(api.admin.delete(f"{project.path}/classes/2"))
    counts = ok(api.admin.get(project.path))["counts"]
    assert (counts["masks"], counts["unlabelled"]) == (0, 1)

    late = MASKED | {"id": "late"}
    assert ok(api.admin.save(image, [MASKED, late], revision=1))["orphaned"] == ["b", "late"]
    ok(api.admin.save(image, [BOX]))
    seen = api.admin.annotation(image)
    assert (classes_of(seen), classes_of(seen, "orphans")) == ([1], [2, 2])

    ok(api.admin.post(f"{project.path}/trash/restore", json={"class_ids": [2]}))
    refused(api.admin.save(image, seen["objects"], revision=seen["revision"]), 409)
    assert classes_of(api.admin.annotation(image)) == [2, 2, 1]
    assert ok(api.admin.get(project.path))["counts"]["masks"] == 2


def test_a_save_naming_an_erased_class_brings_it_back_to_the_trash(api, project):
    (image,) = project.add_images(1)
    ok(api.admin.delete(f"{project.path}/classes/2"))
    ok(api.admin.post(f"{project.path}/trash/erase", json={"everything": True}))

    ok(api.admin.save(image, [MASKED]))

    assert [row["name"] for row in ok(api.admin.get(f"{project.path}/trash"))["classes"]] == ["tool"]
    ok(api.admin.save(image, [MASKED | {"class_id": 1}]))
    rescued = api.admin.annotation(image)
    assert (classes_of(rescued), rescued["orphans"]) == ([1], [])


def test_a_recount_goes_in_steps_and_outlasts_an_outage_and_an_erasure(api, project, monkeypatch):
    for image in project.add_images(3):
        ok(api.admin.save(image, [MASKED]))
    recount, batches = recounts.recount, []

    def fail_after_one(*arguments):
        batches.append(arguments)
        if len(batches) > 1:
            raise Busy("An outage.")
        recount(*arguments)

    with monkeypatch.context() as patched:
        patched.setattr(recounts, "_BATCH", 2)
        patched.setattr(recounts, "recount", fail_after_one)
        ok(api.admin.delete(f"{project.path}/classes/2"))
        ok(api.admin.post(f"{project.path}/trash/erase", json={"class_ids": [2]}))
        assert ok(api.admin.get(project.path))["counts"]["masks"] == 1

    recounts.finish_recounts(api.context.database)
    purge(api.context)

    counts = ok(api.admin.get(project.path))["counts"]
    assert (counts["masks"], counts["unlabelled"]) == (0, 3)
    assert api.admin.annotation(image)["orphans"] == []
