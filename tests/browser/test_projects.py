"""Classes, the dashboard, a project's deletion, and how every page holds up."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import add_spots, button, choose_from_menu, dialog, fill, heading, link, spot_mask
from tests.browser.site import Site

PLACES = ["Images", "Classes", "Training", "Dashboard", "Import and export", "Team", "Trash", "Settings"]


@pytest.fixture
def project(site):
    project = site.new_project("spot")
    add_spots(site, project, 3, labelled=2)
    return project


@pytest.fixture
def visit(site, open_page, project):
    return lambda place, **options: open_page(
        site.new_person(project), f"/projects/{project['id']}/{place}", **options
    )


def test_classes_are_added_edited_merged_and_parted_again(site, project, visit, serious_faults):
    def masks_of(name):
        return page.get_by_role("row", name=name).get_by_role("cell").nth(4)

    page = visit("classes")
    button(page, "New class").click()
    fill(dialog(page), Name="spot")
    button(page, "Save").click()
    expect(dialog(page).get_by_role("alert")).to_contain_text("spot")
    assert serious_faults(page) == []
    fill(dialog(page), Name="blot")
    button(page, "Save").click()

    choose_from_menu(page, "blot", "Edit")
    fill(dialog(page), Name="stain", Instructions="Leave out the halo.")
    button(page, "Violet").click()
    button(page, "Save").click()
    expect(page.get_by_role("row", name="stain")).to_contain_text("Leave out the halo.")
    assert site.api.get(f"/api/projects/{project['id']}/classes").json()[1]["color"] == "#9775fa"

    choose_from_menu(page, "spot", "Merge into another")
    button(page, "Merge").click()
    expect(masks_of("stain")).to_have_text("4")
    link(page, "Trash").click()
    button(page, "Restore spot").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    link(page, "Classes").click()
    expect(masks_of("spot")).to_have_text("4")

    choose_from_menu(page, "stain", "Delete")
    button(page, "Delete").click()
    expect(page.get_by_role("row", name="stain")).to_have_count(0)


def test_the_dashboard_shows_the_effort_an_object(visit):
    page = visit("dashboard")
    expect(page.get_by_text("2 of 3 images finished")).to_be_visible()
    expect(page.get_by_role("region", name="Seconds an object")).to_contain_text("6.0 on the latest day")
    expect(page.get_by_role("region", name="Clicks an object")).to_contain_text("2.5 on the latest day")
    cells = page.get_by_role("row", name="spot").get_by_role("cell")
    expect(cells).to_have_text(["spot", "2", "4", "0", re.compile(f"^{spot_mask((99, 99)).sum():,}")])


def test_a_deleted_project_is_restored_whole(project, visit):
    page = visit("settings")
    button(page, "Delete project").click()
    button(dialog(page), "Delete project").click()
    button(page, f"Restore {project['name']}").click()
    expect(page.get_by_text("No deleted projects")).to_be_visible()
    link(page, "Fewmask: all projects").click()
    expect(page.get_by_role("link", name=project["name"])).to_contain_text("2 of 3 images finished")


def test_training_is_refused_with_a_reason_started_and_cancelled(site, project, visit):
    page = visit("training?tab=models")
    page.get_by_label("Method").select_option("pnl")
    button(page, "Advanced").click()
    page.get_by_label("size", exact=True).fill("huge")
    button(page, "Train").click()
    expect(page.get_by_role("alert").filter(has_text="Bad settings")).to_contain_text("size")

    page.get_by_label("Method").select_option("box-guided")
    button(page, "Train").evaluate("train => { train.click(); train.click(); }")
    button(page, "Cancel").click()
    expect(page.get_by_text("Training was cancelled")).to_be_visible(timeout=120_000)
    [job] = site.api.get(f"/api/projects/{project['id']}/jobs").json()
    assert (job["params"]["method"], job["params"]["settings"]) == ("box-guided", {})

    button(page, "Set up").click()
    expect(dialog(page)).to_contain_text("Each run takes up to")
    assert not site.api.get(f"/api/projects/{project['id']}/retraining").json()["enabled"]
    fill(page, After_this_many="25")
    with page.expect_response(lambda reply: reply.request.method == "PUT"):
        button(page, "Turn on").click()
    rule = site.api.get(f"/api/projects/{project['id']}/retraining").json()
    assert (rule["enabled"], rule["every"]) == (True, 25)


def test_the_pages_say_when_the_worker_the_weights_or_the_server_are_missing(open_page, tmp_path):
    with Site(tmp_path, {"FEWMASK_WEIGHTS_DIR": str(tmp_path)}, "--no-worker") as bare:
        project = bare.new_project("spot")
        person = bare.new_person(project)
        page = open_page(person, f"/projects/{project['id']}/training?tab=models", on=bare)
        expect(page.get_by_text("Tell the person who runs this server")).to_have_count(2)
        bare.api.patch(f"/api/users/{person.id}", json={"is_admin": True})
        page.reload()
        expect(page.get_by_role("alert", name="A worker is missing")).to_contain_text("with fewmask worker")
        missing = page.get_by_role("alert", name="The starting model is missing")
        expect(missing).to_contain_text("FEWMASK_WEIGHTS_DIR")
        button(page, "Train").click()
        expect(page.get_by_text("There are no confirmed masks to train on")).to_be_visible()

        add_spots(bare, project, 1, labelled=1)
        bare.api.post(f"/api/projects/{project['id']}/train", json={})
        for _ in range(20):
            bare.api.post(f"/api/projects/{project['id']}/exports", json={"format": "csv"})
        page.reload()
        expect(button(page.get_by_role("region", name="Train", exact=True), "Cancel")).to_be_visible()
        link(page, "Import and export").click()
        expect(page.get_by_text("Waiting", exact=True)).to_have_count(20)
    expect(page.get_by_text("Unknown", exact=True)).to_have_count(20)


def test_a_double_click_acts_once_whatever_comes_under_the_pointer(site, project, visit):
    page = visit("team")
    for _ in range(2):
        button(page, "Invite someone").click()
        button(page, "Make link").dblclick()
        button(page, "Done").click()
    withdraw = button(page, "Withdraw")
    expect(withdraw).to_have_count(2)

    withdraw.first.click()
    expect(withdraw).to_have_count(1)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

    page.reload()
    expect(withdraw).to_have_count(1)


def test_a_page_says_when_the_server_is_out_of_reach_and_recovers(visit, serious_faults):
    page = visit("settings")
    expect(heading(page, "Settings")).to_be_visible()
    page.route(re.compile("/api/.*/classes"), lambda route: route.abort())
    link(page, "Classes").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    assert serious_faults(page) == []
    page.unroute_all()
    button(page, "Try again").click()
    expect(page.get_by_role("row", name="spot")).to_be_visible()


@pytest.mark.parametrize("width", [360, 1280])
def test_a_long_class_name_leaves_its_actions_in_sight(site, project, visit, width):
    site.api.patch(f"/api/projects/{project['id']}/classes/1", json={"name": "W" * 200})
    page = visit("classes", viewport={"width": width, "height": 1200})
    expect(page.get_by_role("button", name="Actions for WWW")).to_be_in_viewport(ratio=1)
    assert page.get_by_role("group", name="Classes").evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize(("colours", "width"), [("light", 1280), ("dark", 800)])
def test_no_page_has_a_serious_fault_or_scrolls_sideways(project, visit, serious_faults, colours, width):
    def faults_of(title):
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        expect(page.get_by_label("Loading")).to_have_count(0)
        too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
        return [f"{title}: {fault}" for fault in serious_faults(page) + ["too wide"] * too_wide]

    page = visit("", color_scheme=colours, viewport={"width": width, "height": 800})
    faults = faults_of(project["name"])
    for place in PLACES:
        link(page.get_by_role("navigation"), place).click()
        faults += faults_of(place)
    for path, title in [("/", "Projects"), ("/account", "Your account"), ("/nowhere", "Not found")]:
        page.goto(path)
        faults += faults_of(title)
    assert faults == []
