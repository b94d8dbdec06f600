"""The queue and review."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
from sqlalchemy import update

from fewmask_server.database import now
from fewmask_server.images.tables import Image
from tests.support.api import ok, refused
from tests.support.labels import BOX, MASK, MASKED, suggest
from tests.support.pictures import encoded


def ask(person, project, **request):
    return ok(person.post(f"{project.path}/queue/next", json=request))


def take(person, project, **request):
    image = ask(person, project, **request)["image"]
    return image and image["id"]


def review(person, image, decision, comment="", revision=None):
    revision = revision or person.annotation(image)["revision"]
    return person.post(
        f"/api/images/{image}/review", json={"revision": revision, "decision": decision, "comment": comment}
    )


def test_people_working_at_once_never_get_the_same_image(project):
    images = project.add_images(15)

    def work(person):
        done = []
        while image := take(person, project):
            ok(person.save(image, [BOX], revision=0, complete=True))
            done.append(image)
        return done

    with ThreadPoolExecutor(6) as threads:
        shares = list(threads.map(work, [project.member("annotator") for _ in range(6)]))
    assert sorted(image for share in shares for image in share) == images


def test_a_lease_lasts_until_it_is_given_up_or_runs_out(api, project):
    (image,) = project.add_images(1)
    first, second = project.member("annotator"), project.member("annotator")
    lease = f"/api/images/{image}/lease"

    assert take(first, project) == take(first, project) == image
    assert take(first, project, exclude=[image]) is None
    assert take(second, project) is None
    assert ok(second.put(lease))["open_by"] == first.username
    ok(first.delete(lease))
    assert ok(second.put(lease))["open_by"] is None
    assert take(first, project) is None
    with api.context.database.write() as session:
        session.execute(
            update(Image).where(Image.id == image).values(leased_until=now() - timedelta(seconds=1))
        )
    assert take(first, project) == image


def test_a_skipped_image_goes_to_others_and_stays_unfinished(project):
    project.add_images(2)
    skipper, other = project.member("annotator"), project.member("annotator")
    offer = ask(skipper, project)
    first, second = offer["image"]["id"], offer["upcoming"][0]["id"]

    assert take(skipper, project, skip=first) == second
    assert ask(skipper, project, skip=second) == {"image": None, "upcoming": [], "skipped": 2}
    assert take(other, project) == first
    ok(skipper.delete(f"{project.path}/queue/skips"))
    assert take(skipper, project) == second


def test_assigned_images_come_first_and_only_to_their_person_while_a_member(api, project):
    assigned, free = project.add_images(2)
    owner, other = project.member("annotator"), project.member("annotator")
    request = {"action": "assign", "image_ids": [assigned]}
    refused(
        api.admin.post(f"{project.path}/images/bulk", json=request | {"assignee_id": api.person().id}), 422
    )
    ok(api.admin.post(f"{project.path}/images/bulk", json=request | {"assignee_id": owner.id}))

    assert take(other, project, exclude=[free]) is None
    assert take(owner, project) == assigned
    ok(owner.delete(f"/api/images/{assigned}/lease"))
    ok(api.admin.delete(f"{project.path}/members/{owner.id}"))
    assert take(other, project, exclude=[free]) == assigned


def test_varied_images_come_first_then_doubtful_ones(api, project):
    shades = [20] * 8 + [130] * 3 + [240] * 2
    shade_of = {
        project.upload(f"{n}.png", encoded(np.full((64, 96, 3), shade + n, np.uint8))): shade
        for n, shade in enumerate(shades)
    }
    offer = ask(api.admin, project)
    assert {shade_of[image["id"]] for image in (offer["image"], *offer["upcoming"][:2])} == {20, 130, 240}

    sure, unsure = [image for image in shade_of if image != offer["image"]["id"]][:2]
    suggest(project, sure, doubt=0.1)
    suggest(project, unsure, doubt=0.9)
    offer = ask(project.member("annotator"), project)
    assert (offer["image"]["id"], offer["upcoming"][0]["id"]) == (unsure, sure)


def test_finished_weak_images_return_for_their_suggestions(api, project):
    (image,) = project.add_images(1)
    ok(api.admin.save(image, [BOX], complete=True))
    assert take(api.admin, project) is None
    suggest(project, image, revision=1, for_weak={"a": (MASK, 0.8)})
    assert take(api.admin, project, mode="quick") is None
    assert take(api.admin, project) == take(api.admin, project, mode="confirm") == image


def test_work_goes_back_to_its_author_until_it_is_accepted(project):
    image, _ = project.add_images(2)
    author, other, reviewer = map(project.member, ("annotator", "annotator", "reviewer"))
    refused(review(reviewer, image, "accept"), 409)
    ok(author.save(image, [MASKED], complete=True))
    refused(author.post(f"{project.path}/queue/next", json={"mode": "review"}), 403)
    refused(review(author, image, "accept"), 403)

    assert take(reviewer, project, mode="review") == image
    ok(reviewer.save(image, [MASKED, BOX], complete=True))
    refused(review(reviewer, image, "accept", revision=1), 409)
    assert "comment" in refused(review(reviewer, image, "send_back"), 422)
    ok(review(reviewer, image, "send_back", "Too wide"))

    assert take(other, project) != image
    returned = ask(author, project)["image"]
    assert (returned["id"], returned["state"], returned["review_comment"]) == (image, "rejected", "Too wide")
    refused(author.save(image, [MASKED], revision=2, complete=True), 409)
    assert ok(author.save(image, [BOX]))["state"] == "rejected"
    assert ok(author.save(image, [BOX], complete=True))["state"] == "complete"
    assert ok(review(reviewer, image, "fix"))["state"] == "accepted"
    assert take(reviewer, project, mode="review") is None
    assert ok(author.save(image, [BOX], complete=True))["state"] == "accepted"
    assert ok(author.save(image, [MASKED], complete=True))["state"] == "complete"
    actions = [entry["action"] for entry in ok(author.get(f"/api/images/{image}/history"))]
    assert [action for action in actions if action != "saved"] == ["fixed", "sent_back"]


def test_disputed_masks_get_a_second_look_until_someone_stands_by_them(api, project):
    images = project.add_images(3)
    for image, dispute in zip(images, (0.2, 0.6, 0.9), strict=True):
        ok(api.admin.save(image, [MASKED], complete=True))
        suggest(project, image, revision=1, dispute=dispute)

    assert take(api.admin, project, mode="second_look") == images[2]
    ok(review(api.admin, images[2], "accept"))
    suggest(project, images[2], revision=1, dispute=0.9)
    listed = ok(api.admin.get(f"{project.path}/images?disputed=true"))["items"]
    assert [image["id"] for image in listed] == [images[1]]
