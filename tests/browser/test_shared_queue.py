"""Two browsers in one queue, each on its own API process, over PostgreSQL."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Job
from tests.browser.site import Site


@pytest.fixture
def sites(new_settings, tmp_path):
    settings = new_settings("postgres")
    variables = {"FEWMASK_DATABASE_URL": settings.database_url, "FEWMASK_WARM_UP": "0"}
    for name in "ab":
        (tmp_path / name).mkdir()
    with (
        Site(tmp_path / "a", variables, "--no-worker", data=settings.data) as first,
        Site(tmp_path / "b", variables, "--no-worker", data=settings.data) as second,
    ):
        yield first, second


def test_every_image_is_labelled_once_by_the_person_who_held_it(sites, open_page):
    site, other_site = sites
    job = Job(site, open_page, images=6)
    people = [site.new_person(job.project, "annotator") for _ in sites]
    labellers = {}

    def label(editor, person):
        image_id = editor.image_id
        assert labellers.setdefault(image_id, person.id) == person.id
        editor.click((100.5, 100.5))
        editor.press("Enter")
        return image_id

    def holder(image_id):
        return site.api.get(f"/api/images/{image_id}").json()["open_by"]

    first = job.open(None, "?mode=quick", people[0], on=site)
    finished = label(first, people[0])
    left = first.moved_on_from(finished).image_id
    first.press("d")
    first.ready(finished).wait_until(lambda: holder(left) is None)
    second = job.open(None, "?mode=quick", people[1], on=other_site)
    assert second.image_id == left
    first.press("f")
    assert first.moved_on_from(finished).image_id != left

    editors = first, second
    for _ in range(2):
        labelled = [label(editor, person) for editor, person in zip(editors, people, strict=True)]
        for editor, image_id in zip(editors, labelled, strict=True):
            editor.moved_on_from(image_id)
    (last,) = set(job.ids) - set(labellers)
    editor, person = next(
        pair for pair in zip(editors, people, strict=True) if holder(last) == pair[1].username
    )
    label(editor.ready(last), person)
    for editor in editors:
        editor.saved()
        expect(editor.warnings).to_have_count(0)

    stored = site.api.get(f"/api{job.path}/images").json()["items"]
    assert {image["id"]: image["labelled_by"] for image in stored} == labellers
    assert [(image["state"], image["weak_count"]) for image in stored] == [("complete", 1)] * 6
