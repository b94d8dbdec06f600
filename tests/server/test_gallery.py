"""Listing, overlays and bulk actions."""

from io import BytesIO

import numpy as np
from PIL import Image

from fewmask_server.gallery import bulk
from tests.support.api import ok, refused
from tests.support.labels import BOX, MASK, MASKED, suggest
from tests.support.pictures import blob, encoded, rectangle


def listed(project, **query):
    """Through pages of two."""
    ids, query = [], {"limit": 2, **query}
    while True:
        page = ok(project.api.admin.get(f"{project.path}/images", params=query))
        ids += [image["id"] for image in page["items"]]
        if page["next_cursor"] is None:
            return ids
        query["cursor"] = page["next_cursor"]


def neighbours(api, image, **query):
    found = ok(api.admin.get(f"/api/images/{image}/neighbours", params=query))
    return found["before"], found["after"]


def act(project, action, **request):
    return project.api.admin.post(f"{project.path}/images/bulk", json={"action": action, **request})


def test_orders_filters_and_search(api, project):
    names = ["e/100%.png", "d/Écran.png", "c/a_b.png", "b/axb.png", "a/SCAN.png"]
    ids = a, b, c, d, e = [project.upload(name, encoded(blob(n)[0])) for n, name in enumerate(names)]
    annotator = project.member("annotator")
    ok(annotator.save(a, [MASKED], complete=True))
    ok(api.admin.save(b, [BOX]))
    for image, doubt in ((c, 0.5), (d, 0.5), (e, 0.25)):
        suggest(project, image, found=[(1, MASK, 0.5)], doubt=doubt)
    suggest(project, b, revision=1, doubt=0.75)

    for query, expected in [
        ({}, ids),
        ({"order": "newest"}, ids[::-1]),
        ({"order": "name"}, ids[::-1]),
        ({"order": "doubt"}, [b, d, c, e]),
        ({"state": "suggested"}, [c, d, e]),
        ({"has": "masks"}, [a]),
        ({"has": "weak"}, [b]),
        ({"class_id": 2}, [a]),
        ({"labelled_by": annotator.id}, [a]),
        ({"min_doubt": 0.5, "has": "suggestions"}, [c, d]),
        ({"search": "scan"}, [e]),
        ({"search": "écr"}, [b]),
        ({"search": "%"}, [a]),
        ({"search": "a_b"}, [c]),
        ({"search": "' OR 1=1 --"}, []),
    ]:
        assert listed(project, **query) == expected, query
        for place, image in enumerate(expected):
            assert neighbours(api, image, **query) == (expected[:place][::-1], expected[place + 1 :]), query
    # An image that has left the listing keeps its place, or, with no key left, leads to the listing's start.
    assert neighbours(api, b, state="suggested") == ([], [c, d, e])
    assert neighbours(api, a, order="doubt") == ([], [b, d, c, e])
    assert "cursor" in refused(api.admin.get(f"{project.path}/images?cursor=é"), 422)


def test_neighbours_pass_over_deleted_images_and_other_projects(api, project):
    first, second = project.add_images(2)
    api.project().add_images(1)
    (third,) = project.add_images(1, first_seed=2)
    ok(api.admin.delete(f"/api/images/{second}"))

    assert [neighbours(api, image) for image in (first, third)] == [([], [third]), ([first], [])]
    assert "trash" in refused(api.admin.get(f"/api/images/{second}"), 404)


def test_the_overlay_shows_each_mask_in_place_and_follows_a_new_colour(api, project):
    (image,) = project.add_images(1)

    def overlay_url():
        return ok(api.admin.get(f"/api/images/{image}"))["overlay_url"]

    assert overlay_url() is None
    ok(api.admin.save(image, [MASKED, MASKED | {"id": "dot", "mask": rectangle(95, 63, 96, 64)}]))
    before = overlay_url()
    ok(api.admin.patch(f"{project.path}/classes/2", json={"color": "#102030"}))

    assert overlay_url() != before
    pixels = np.asarray(Image.open(BytesIO(api.admin.get(overlay_url()).content)))
    expected = np.zeros((256, 384), bool)
    expected[40:80, 40:120] = expected[252:, 380:] = True
    assert np.array_equal(pixels[..., 3] > 0, expected)
    assert (pixels[expected][:, :3] == (16, 32, 48)).all()


def test_suggestions_are_accepted_or_cleared_in_bulk(api, project):
    accepted, cleared = project.add_images(2)
    ok(api.admin.save(cleared, [BOX, MASKED]))
    suggest(project, accepted, found=[(1, MASK, 0.5)])
    suggest(project, cleared, revision=1, for_weak={"a": (MASK, 0.5)})

    assert ok(act(project, "accept_suggestions", filter={"state": "suggested"}))["changed"] == 1
    assert ok(act(project, "clear_suggestions", filter={}))["changed"] == 1

    (item,) = api.admin.annotation(accepted)["objects"]
    assert (item["state"], item["origin"], item["model"]) == ("confirmed", "accepted", "auto-1")
    assert [(item["box"], item["mask"]) for item in api.admin.annotation(cleared)["objects"]] == [
        (BOX["box"], None),
        (None, MASK),
    ]


def test_an_action_on_what_was_seen_leaves_what_changed_or_came_since(api, project, monkeypatch):
    monkeypatch.setattr(bulk, "MAX_SELECTED", 2)
    (foreign,), (_, _, started, suggested) = api.project().add_images(1), project.add_images(4)
    seen = ok(api.admin.get(f"{project.path}/images/versions", params={"state": "unlabelled"}))
    ok(api.admin.save(started, [BOX]))
    suggest(project, suggested, found=[(1, MASK, 0.5)])
    (new,) = project.add_images(1, first_seed=4)

    result = ok(act(project, "delete", seen=seen | {foreign: 0}))

    assert (result["changed"], result["outdated"]) == (2, 2)
    assert listed(project) == [started, suggested, new]
    assert ok(act(project, "delete", seen={}))["changed"] == 0


def test_a_former_member_is_listed_while_images_are_theirs(api, project):
    (image,), former, _idle = project.add_images(1), project.member("annotator"), project.member("annotator")
    ok(former.save(image, [BOX]))
    ok(api.admin.delete(f"{project.path}/members/{former.id}"))

    assert ok(api.admin.get(f"{project.path}/contributors")) == [
        {"user_id": former.id, "username": former.username}
    ]


def test_bulk_actions_touch_only_what_was_selected_in_this_project(api, project, monkeypatch):
    monkeypatch.setattr(bulk, "_BATCH", 2)
    monkeypatch.setattr(bulk, "_ROW_BATCH", 2)
    elsewhere = api.project()
    foreign, images = elsewhere.add_images(1), project.add_images(4)
    for image in images[:3]:
        ok(api.admin.save(image, [MASKED], complete=True))

    refused(act(project, "delete"), 422)
    refused(act(project, "delete", filter={"stat": "complete"}), 422)
    refused(
        project.member("reviewer").post(
            f"{project.path}/images/bulk", json={"action": "delete", "filter": {}}
        ),
        403,
    )
    assert ok(act(project, "accept", filter={}))["changed"] == 3
    assert ok(act(project, "send_back", image_ids=images[2:], comment="Again"))["changed"] == 1
    assert listed(project, state="accepted") == images[:2]
    ok(act(project, "delete", image_ids=[images[0], *foreign]))
    deleted = ok(act(project, "delete", filter={}))
    assert (listed(project), listed(elsewhere)) == ([], foreign)

    ok(api.admin.post(f"{project.path}/trash/restore", json={"deleted_at": deleted["deleted_at"]}))
    assert listed(project) == images[1:]
