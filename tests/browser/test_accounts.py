"""Getting in, staying in, and letting others in."""

import httpx
from playwright.sync_api import expect

from tests.browser.pages import button, choose_from_menu, dialog, fill, heading, link, sign_in
from tests.browser.site import PASSWORD


def shown_once(page, label):
    value = dialog(page).get_by_label(label, exact=True).input_value()
    button(page, "Done").click()
    return value


def test_the_first_account_is_set_up_once_and_can_reset_a_password(site, open_page, serious_faults):
    page = open_page(None, site.setup_link)
    fill(page, Username="founder", Password=PASSWORD)
    assert serious_faults(page) == []
    button(page, "Create account").click()
    expect(heading(page, "Projects")).to_be_visible()

    forgetful = site.new_person()
    page.goto("/people")
    choose_from_menu(page, forgetful.username, "Make a password reset link")
    reset_link = shown_once(page, "Link")
    assert serious_faults(page) == []

    page = open_page(None, site.setup_link)
    expect(heading(page, "This link does not work")).to_be_visible()
    page.goto(reset_link)
    fill(page, Password="another password")
    button(page, "Set password").click()
    button(page, f"Menu for {forgetful.username}").click()
    page.get_by_role("menuitem", name="Sign out").click()

    sign_in(page, forgetful.username, PASSWORD)
    expect(page.get_by_role("alert")).to_contain_text("password")
    assert serious_faults(page) == []
    sign_in(page, forgetful.username, "another password")
    expect(heading(page, "Projects")).to_be_visible()


def test_an_invited_annotator_sees_only_what_the_role_allows(site, open_page):
    project = site.new_project("spot")
    home = f"/projects/{project['id']}"
    admin = open_page(site.new_person(project), f"{home}/team")
    button(admin, "Invite someone").click()
    button(admin, "Make link").click()

    page = open_page(None, shown_once(admin, "Link"))
    name = site.unique("<b>newcomer</b>")
    fill(page, Username=name, Password=PASSWORD)
    button(page, "Create account").click()
    expect(heading(page, project["name"])).to_be_visible()
    places = page.get_by_role("navigation").get_by_role("link")
    expect(places).to_have_text(["Overview", "Images", "Classes", "Dashboard", "Team"])
    page.goto(f"{home}/settings")
    expect(heading(page, "Not allowed")).to_be_visible()

    admin.reload()
    button(admin, f"Role of {name}: Annotator").click()
    admin.get_by_role("radio", name="Annotator").press("ArrowDown")
    button(admin, "Cancel").click()
    button(admin, f"Role of {name}: Annotator").click()
    admin.get_by_role("radio", name="Admin").check()
    button(admin, "Change role").click()
    expect(button(admin, f"Role of {name}: Admin")).to_be_visible()
    page.reload()
    expect(heading(page, "Settings")).to_be_visible()

    choose_from_menu(admin, name, "Remove from the project")
    button(admin, "Remove").click()
    expect(admin.get_by_text(name)).to_have_count(0)
    page.reload()
    expect(heading(page, "Not found")).to_be_visible()


def test_an_invitation_is_taken_up_with_an_existing_account(site, open_page):
    project, person = site.new_project("spot"), site.new_person()
    invitation = {"project_id": project["id"], "role": "reviewer"}
    page = open_page(None, site.api.post("/api/invitations", json=invitation).json()["path"])
    button(page, "I already have an account").click()
    sign_in(page, person.username)
    button(page, f"Join as {person.username}").click()
    expect(heading(page, project["name"])).to_be_visible()


def test_an_ended_sign_in_loses_nothing_that_was_typed(site, open_page):
    project = site.new_project()
    person = site.new_person(project)
    page = open_page(person, f"/projects/{project['id']}/settings")
    fill(page, Description="Typed before the sign-in ended")
    page.context.clear_cookies()
    button(page, "Save").click()

    expect(heading(page, "Sign in again")).to_be_visible()
    fill(page, Password=PASSWORD)
    button(page, "Sign in").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    link(page, "Overview").click()
    expect(page.get_by_text("Typed before the sign-in ended")).to_be_visible()


def test_a_person_changes_their_password_and_revokes_a_token(site, open_page):
    person = site.new_person()
    page = open_page(person, "/account")
    button(page, "New token").click()
    fill(page, Name="laptop")
    button(page, "Make token").click()
    bearer = {"Authorization": f"Bearer {shown_once(page, 'Token')}"}
    assert httpx.get(f"{site.url}/api/auth/me", headers=bearer).json()["username"] == person.username

    button(page, "Revoke laptop").click()
    button(page, "Revoke").click()
    expect(page.get_by_text("laptop")).to_have_count(0)
    assert httpx.get(f"{site.url}/api/auth/me", headers=bearer).status_code == 401

    fill(page, Current_password=PASSWORD, New_password="another password")
    button(page, "Change password").click()
    expect(page.get_by_text("Your password is changed.")).to_be_visible()
    page.context.clear_cookies()
    page.reload()
    sign_in(page, person.username, "another password")
    expect(heading(page, "Your account")).to_be_visible()
