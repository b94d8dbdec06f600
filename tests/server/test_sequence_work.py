"""A sequence is one item in the queue and one card in the gallery."""

from sqlalchemy import update

from fewmask_server.images.tables import Image
from fewmask_server.sequences.tables import Sequence
from tests.support.api import ok
from tests.support.labels import MASKED
from tests.support.pictures import stack


def add_stack(project, name, count=4, seed=0):
    reply = project.api.admin.post(f"{project.path}/images", files={"file": (name, stack(count, seed))})
    images = ok(reply)["images"]
    return images[0]["sequence_id"], [image["id"] for image in images]


def take(project, person, **request):
    image = ok(person.post(f"{project.path}/queue/next", json=request))["image"]
    return image and image["id"]


def cards(project, path="", **query):
    return ok(project.api.admin.get(f"{project.path}/cards{path}", params=query))


def names(project, **query):
    """Through pages of one."""
    page = cards(project, limit=1, **query)
    found = [(card["sequence"] or card["image"])["name"] for card in page["items"]]
    return found + (names(project, **query | {"cursor": page["next_cursor"]}) if page["next_cursor"] else [])


def bulk(project, action, **fields):
    return ok(project.api.admin.post(f"{project.path}/images/bulk", json={"action": action, **fields}))


def test_one_person_has_a_sequence_from_its_first_frame_to_its_review(api, project):
    sequence_id, frames = add_stack(project, "a.tif")
    ann, bob, rita = project.member("annotator"), project.member("annotator"), project.member("reviewer")
    assert (take(project, ann), take(project, bob)) == (frames[0], None)
    assert take(project, bob, resume=frames[2]) is None
    assert ok(bob.put(f"/api/images/{frames[3]}/lease"))["open_by"] == ann.username

    ok(ann.save(frames[0], [MASKED], complete=True))
    assert (take(project, bob), take(project, rita, mode="review")) == (None, None)
    assert take(project, ann, exclude=[frames[0]]) == frames[1]
    ok(ann.delete(f"/api/images/{frames[0]}/lease"))
    assert take(project, bob) is None, "Leaving an earlier frame does not end the lease."

    assert ok(ann.post(f"{project.path}/queue/next", json={"skip": frames[0]}))["skipped"] == 1
    assert take(project, rita, mode="review") is None, "It is reviewed when all of it is finished."
    assert take(project, bob) == frames[1]
    assert ok(bob.post(f"/api/sequences/{sequence_id}/finish"))["frames"]["complete"] == [True] * 4
    assert len(bob.annotation(frames[0])["objects"]) == 1
    assert (take(project, rita, mode="review"), take(project, api.admin, mode="review")) == (frames[0], None)

    verdict = {"revision": 1, "decision": "send_back", "comment": "A polyp is missing."}
    ok(rita.post(f"/api/images/{frames[2]}/review", json=verdict))
    assert take(project, bob) == frames[2]
    ok(bob.save(frames[2], [MASKED], complete=True))
    assert take(project, rita, mode="review") == frames[0]

    for request, complete in (({"image_ids": frames[2:]}, [True, True, False, False]), ({}, [False] * 4)):
        ok(bob.post(f"/api/sequences/{sequence_id}/reopen", json=request))
        assert ok(bob.get(f"/api/sequences/{sequence_id}"))["frames"]["complete"] == complete
    assert len(bob.annotation(frames[2])["objects"]) == 1


def test_a_volume_opens_in_the_middle_and_is_assigned_as_one(api, project):
    sequence_id, frames = add_stack(project, "a.tif", 5)
    with api.context.database.write() as session:
        session.execute(update(Sequence).where(Sequence.id == sequence_id).values(kind="volume"))
    ann = project.member("annotator")
    bulk(project, "assign", image_ids=[frames[4]], assignee_id=ann.id)

    assert (take(project, api.admin), take(project, ann)) == (None, frames[2])
    assert cards(project)["items"][0]["sequence"]["opens_at"] == frames[2]
    ok(ann.save(frames[0], [], complete=True))
    assert take(project, ann) == cards(project)["items"][0]["sequence"]["opens_at"] == frames[1]


def test_cards_are_ordered_filtered_and_acted_on_as_wholes(api, project):
    (first,) = project.add_images(1)
    z_id, z = add_stack(project, "z.tif")
    (between,) = project.add_images(1, first_seed=1)
    a_id, a = add_stack(project, "a.tif", seed=9)
    ok(api.admin.save(z[2], [MASKED], complete=True))
    with api.context.database.write() as session:
        session.execute(update(Image), [{"id": a[3], "doubt": 0.9}, {"id": first, "doubt": 0.5}])

    assert (
        names(project) == names(project, order="newest")[::-1] == ["0000.png", "z.tif", "0001.png", "a.tif"]
    )
    assert names(project, order="name") == ["0000.png", "0001.png", "a.tif", "z.tif"]
    assert names(project, order="doubt") == ["a.tif", "0000.png"]
    assert names(project, state="unlabelled") == ["0000.png", "0001.png", "a.tif"]
    assert (names(project, state="complete"), names(project, state="started")) == ([], ["z.tif"])
    assert cards(project, "/count") == {"total": 4, "sequences": 2}
    assert ok(api.admin.get(f"{project.path}/images/count"))["total"] == 10
    assert ok(api.admin.get(f"/api/images/{z[3]}/neighbours")) == {
        "before": [first],
        "after": [between, a[0]],
    }
    (card,) = cards(project, class_id=MASKED["class_id"])["items"]
    summary = card["sequence"]
    assert (card["image"]["id"], summary["opens_at"], summary["frames"], summary["finished"]) == (
        z[2],
        z[2],
        4,
        1,
    )

    seen = cards(project, "/versions")["sequences"]
    assert seen[str(z_id)] == summary["version"] and str(a_id) in seen
    ok(api.admin.save(a[1], [MASKED]))
    done = bulk(project, "delete", seen={}, sequences=seen)
    assert (done["changed"], done["outdated"]) == (4, 1)
    assert names(project) == ["0000.png", "0001.png", "a.tif"]
