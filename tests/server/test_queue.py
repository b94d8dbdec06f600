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


def assign(project, image, person):
    request = {"action": "assign", "image_ids": [image], "assignee_id": person.id}
    ok(project.api.admin.post(f"{project.path}/images/bulk", json=request))


def standing(project, image):
    found = ok(project.api.admin.get(f"/api/images/{image}"))
    return [found[name] for name in ("state", "labelled_by", "labelled_at", "assignee_id", "review_comment")]


def test_an_image_is_resumed_only_while_it_has_passed_to_nobody_else(project):
    skipped, finished, held, assigned, theirs, fresh = project.add_images(6)
    person, other = project.member("annotator"), project.member("annotator")
    ok(person.save(finished, [MASKED], complete=True))
    ok(other.save(theirs, [MASKED], complete=True))
    ok(other.put(f"/api/images/{held}/lease"))
    assign(project, assigned, other)
    assert take(person, project, skip=skipped) == fresh

    elsewhere = project.api.project().add_images(1)[0]
    for lost in (held, assigned, theirs, elsewhere):
        assert take(person, project, resume=lost) == fresh
    for own in (skipped, finished):
        assert take(person, project, resume=own) == own


def test_after_a_quick_pass_the_boxes_wait_for_their_masks(api, project):
    boxed, accepted, fresh = project.add_images(3)
    for image in (boxed, accepted):
        ok(api.admin.save(image, [BOX], complete=True))
    ok(review(api.admin, accepted, "accept"))
    assert take(api.admin, project, mode="masks") == fresh
    assert take(api.admin, project, mode="masks", skip=fresh) == boxed
    ok(api.admin.save(boxed, [BOX | {"mask": MASK}], complete=True))
    assert take(api.admin, project, mode="masks") is None


def test_an_image_assigned_to_a_reviewer_goes_to_them_alone_unless_they_labelled_it(project):
    images = for_labelling, own_work, for_review = project.add_images(3)
    annotator, chosen, other = map(project.member, ("annotator", "reviewer", "reviewer"))
    for image, assignee, author in zip(
        images, (annotator, chosen, chosen), (other, chosen, annotator), strict=True
    ):
        assign(project, image, assignee)
        ok(author.save(image, [MASKED], complete=True))

    offer = ask(other, project, mode="review")
    assert [image["id"] for image in (offer["image"], *offer["upcoming"])] == [for_labelling, own_work]
    assert take(chosen, project, mode="review") == for_review


def test_undoing_an_edit_gives_back_the_credit_and_the_acceptance(project):
    (image,) = project.add_images(1)
    author, other, third, reviewer = map(project.member, ("annotator", "annotator", "annotator", "reviewer"))
    ok(other.save(image, [], complete=True))
    ok(other.save(image, []))
    assert standing(project, image)[:2] == ["unlabelled", None]
    ok(author.save(image, [MASKED], complete=True))
    ok(review(reviewer, image, "accept"))
    accepted = standing(project, image)

    ok(other.save(image, [MASKED, BOX], complete=True))
    ok(other.save(image, [BOX], complete=True))
    edited = standing(project, image)
    assert edited[:2] == ["complete", other.id]
    ok(third.save(image, []))
    ok(third.save(image, [BOX], complete=True))
    assert standing(project, image) == edited
    ok(other.save(image, [MASKED], complete=True))
    assert standing(project, image) == accepted

    # An acceptance that a later review overruled does not come back.
    ok(other.save(image, [BOX], complete=True))
    ok(review(reviewer, image, "send_back", "No"))
    sent_back = standing(project, image)
    assert ok(other.save(image, [BOX], complete=True))["state"] == "complete"
    ok(other.save(image, [BOX]))
    assert standing(project, image) == sent_back
    assert ok(other.save(image, [MASKED], complete=True))["state"] == "complete"


def test_a_reviewer_who_reopens_and_edits_sends_the_image_back_to_its_author(project):
    finished, begun = project.add_images(2)
    author, reviewer = project.member("annotator"), project.member("reviewer")
    ok(author.save(finished, [], complete=True))
    ok(reviewer.save(finished, []))
    ok(reviewer.save(finished, [BOX]))
    assert ok(review(reviewer, finished, "send_back", "There are more"))["assignee_id"] == author.id

    ok(author.save(begun, [BOX]))
    ok(reviewer.save(begun, [BOX, MASKED], complete=True))
    assert standing(project, begun)[1] == reviewer.id


def test_a_reviewer_takes_back_their_verdict_until_the_image_changes(project):
    (image,) = project.add_images(1)
    author, reviewer, other = map(project.member, ("annotator", "reviewer", "reviewer"))
    path = f"/api/images/{image}"
    ok(author.save(image, [MASKED], complete=True))
    suggest(project, image, revision=1, dispute=0.9)
    before = standing(project, image)

    for decision in ("accept", "send_back"):
        ok(review(reviewer, image, decision, "A slip"))
        refused(other.delete(f"{path}/review"), 409)
        ok(reviewer.delete(f"{path}/review"))
        refused(reviewer.delete(f"{path}/review"), 409)
        assert standing(project, image) == before
        assert take(reviewer, project, mode="second_look") == image
    actions = [entry["action"] for entry in ok(author.get(f"{path}/history"))]
    assert actions == ["restored", "withdrawn", "withdrawn", "saved"]

    ok(review(reviewer, image, "send_back", "Too wide"))
    ok(author.save(image, [BOX]))
    refused(reviewer.delete(f"{path}/review"), 409)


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
