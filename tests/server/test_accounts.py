"""First start, signing in, passwords, tokens and disabling."""

import secrets
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select, update

from fewmask_server.app import create_app
from fewmask_server.context import Context
from fewmask_server.database import now
from fewmask_server.users import throttle
from fewmask_server.users.first_start import password_link, prepare_first_start
from fewmask_server.users.tables import Credential, Link, PasswordAttempts, User
from tests.support.api import ok, refused, running_app
from tests.support.browsers import PASSWORD, Browser, secret_of, with_password


def test_first_start_gives_a_token_and_a_link_that_works_once(settings):
    with running_app(settings) as (app, http):
        context, token_file = app.state.context, settings.data / "admin-token"
        link = prepare_first_start(context, "http://127.0.0.1:8000")
        token = token_file.read_text()
        assert link.startswith("http://127.0.0.1:8000/setup#")
        assert stat.S_IMODE(token_file.stat().st_mode) == 0o600
        assert ok(http.get("/api/auth/status")) == {"needs_setup": True, "user": None}
        refused(Browser(app).sign_in("admin", ""), 401)

        link_of_a_restart = prepare_first_start(context, "http://127.0.0.1:8000")
        browser, form = Browser(app), {"username": "Zoë", "password": PASSWORD}
        ok(browser.post("/api/auth/setup", json={"token": secret_of(link), **form}))
        for used in (link, link_of_a_restart):
            refused(http.post("/api/auth/setup", json={"token": secret_of(used), **form}), 404)

        me = ok(http.get("/api/auth/me", headers={"Authorization": f"Bearer {token}"}))
        assert (me["username"], me["is_admin"]) == ("Zoë", True)
        assert ok(browser.get("/api/auth/status")) == {"needs_setup": False, "user": me}
        assert prepare_first_start(context, "http://127.0.0.1:8000") is None
        assert token_file.read_text() == token
        for change in ({"is_admin": False}, {"disabled": True}):
            assert "only admin" in refused(browser.patch(f"/api/users/{me['id']}", json=change), 409)


def test_processes_that_start_together_make_one_admin(context):
    def start(_):
        with closing(Context.open(context.settings)) as own:
            return prepare_first_start(own, "http://localhost")

    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(start, range(6))) - {None}) == 6
    with context.database.read() as session:
        assert len(session.scalars(select(User)).all()) == len(session.scalars(select(Credential)).all()) == 1


def test_a_session_lasts_until_sign_out(api):
    person, _ = with_password(api)
    browser = Browser(api.app)
    cookie = browser.sign_in(f" {person.username.upper()} ").headers["set-cookie"].lower()
    assert "httponly" in cookie and "samesite=lax" in cookie and "secure" not in cookie
    assert ok(browser.get("/api/auth/me"))["id"] == person.id
    copy = Browser(api.app)
    copy.cookies = browser.cookies
    refused(api.http.get("/api/auth/me", headers={"Authorization": f"Bearer {browser.secret}"}), 401)
    ok(browser.post("/api/auth/sign-out"))
    assert not browser.cookies
    refused(copy.get("/api/auth/me"), 401)


def test_the_cookie_is_secure_when_the_page_is(api):
    person, _ = with_password(api)
    direct, proxied = Browser(api.app, base_url="https://localhost"), Browser(api.app)
    proxied.headers["Origin"] = "https://127.0.0.1"
    for browser in (direct, proxied):
        assert "; Secure" in browser.sign_in(person.username).headers["set-cookie"]


def test_nothing_secret_is_stored_as_it_is(api):
    person, browser = with_password(api)
    link = secret_of(ok(api.admin.post(f"/api/users/{person.id}/reset-link"))["path"])
    refused(Browser(api.app).sign_in("a password in the wrong field"), 401)
    with api.context.database.read() as session:
        tables = (User, Credential, Link, PasswordAttempts)
        stored = repr([session.execute(select(table.__table__)).all() for table in tables])
        assert session.get(User, person.id).password_hash.startswith("$argon2id$v=19$m=65536,t=3,")
    for secret in (PASSWORD, person.token, browser.secret, link, "wrong field"):
        assert secret not in stored


def test_a_wrong_name_and_a_wrong_password_answer_alike(api):
    person, browser = with_password(api)
    assert refused(browser.sign_in(person.username, "wrong"), 401) == refused(browser.sign_in("no one"), 401)


def test_guesses_are_limited_across_processes_even_when_sent_at_once(api, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ACCOUNT_AND_ADDRESS", 2)
    person, _ = with_password(api)
    address = secrets.token_hex(4)
    with (
        Browser(create_app(api.context.settings), address) as other_process,
        ThreadPoolExecutor(6) as threads,
    ):
        replies = threads.map(other_process.sign_in, [person.username] * 6, ["wrong"] * 6)
        assert sorted(reply.status_code for reply in replies) == [401, 401, 429, 429, 429, 429]
    locked_out = Browser(api.app, address).sign_in(person.username)
    assert "Too many" in refused(locked_out, 429)
    assert 0 < int(locked_out.headers["retry-after"]) <= 600
    ok(Browser(api.app).sign_in(person.username))

    with api.context.database.write() as session:
        session.execute(update(PasswordAttempts).values(expires_at=now()))
    for _ in range(3):  # Right passwords use up nothing.
        ok(Browser(api.app, address).sign_in(person.username))


@pytest.mark.parametrize("limit", ["PER_ACCOUNT", "PER_ACCOUNT_AND_ADDRESS"])
def test_a_password_that_was_reset_works_at_once(api, monkeypatch, limit):
    monkeypatch.setattr(throttle, limit, 1)
    person, browser = with_password(api)
    assert [browser.sign_in(person.username, "wrong").status_code for _ in range(2)] == [401, 429]
    link = ok(api.admin.post(f"/api/users/{person.id}/reset-link"))["path"]
    ok(browser.post("/api/auth/reset", json={"token": secret_of(link), "password": "a new password"}))
    ok(browser.sign_in(person.username, "a new password"))


@pytest.mark.parametrize("limit", ["PER_ACCOUNT", "PER_ADDRESS"])
def test_changing_the_address_or_the_name_does_not_escape_the_limit(api, monkeypatch, limit):
    monkeypatch.setattr(throttle, limit, 1)
    same = secrets.token_hex(4)
    for status in (401, 429):
        fresh = secrets.token_hex(4)
        name, address = (same, fresh) if limit == "PER_ACCOUNT" else (fresh, same)
        refused(Browser(api.app, address).sign_in(name), status)


def test_changing_the_password_ends_the_other_sessions(api):
    person, browser = with_password(api)
    other = Browser(api.app)
    ok(other.sign_in(person.username))

    def change(current, new):
        return browser.post("/api/auth/password", json={"current_password": current, "new_password": new})

    refused(change("wrong", "long enough"), 403)
    assert "8 characters" in refused(change(PASSWORD, "short"), 422)
    ok(change(PASSWORD, "caf\u00e9 au lait"))
    ok(browser.get("/api/auth/me"))
    ok(person.get("/api/auth/me"))
    refused(other.get("/api/auth/me"), 401)
    refused(other.sign_in(person.username), 401)
    ok(other.sign_in(person.username, "cafe\u0301 au lait"))


def test_a_reset_link_works_once_and_only_the_newest(api):
    person, old_session = with_password(api)

    def new_link():
        return secret_of(ok(api.admin.post(f"/api/users/{person.id}/reset-link"))["path"])

    def reset(token):
        return Browser(api.app).post("/api/auth/reset", json={"token": token, "password": "a new password"})

    older, newer = new_link(), new_link()
    purpose = ok(api.http.post("/api/auth/link", json={"token": newer}))
    assert (purpose["kind"], purpose["username"]) == ("reset", person.username)
    refused(reset(older), 404)
    assert ok(reset(newer))["id"] == person.id
    refused(reset(newer), 404)
    refused(old_session.get("/api/auth/me"), 401)

    from_the_server = password_link(api.context, "http://localhost/", person.username)
    assert from_the_server.startswith("http://localhost/reset#")
    ok(reset(secret_of(from_the_server)))


def test_tokens_are_shown_once_and_can_be_revoked_by_their_owner(api):
    person, stranger = api.person(), api.person()
    made = ok(person.post("/api/tokens", json={"name": "laptop", "days": 1}))
    headers = {"Authorization": f"bearer {made['token']}"}
    assert ok(api.http.get("/api/auth/me", headers=headers))["id"] == person.id
    listed = person.get("/api/tokens")
    assert made["token"] not in listed.text
    assert ok(listed)[-1]["last_used_at"] and ok(listed)[-1]["expires_at"] == made["expires_at"]
    refused(stranger.delete(f"/api/tokens/{made['id']}"), 404)
    ok(person.delete(f"/api/tokens/{made['id']}"))
    refused(api.http.get("/api/auth/me", headers=headers), 401)


def test_disabling_ends_everything_for_good(api):
    person, browser = with_password(api)
    path = f"/api/users/{person.id}"
    link = secret_of(ok(api.admin.post(f"{path}/reset-link"))["path"])
    ok(api.admin.patch(path, json={"disabled": True}))
    assert "disabled" in refused(Browser(api.app).sign_in(person.username), 403)
    refused(api.admin.post(f"{path}/reset-link"), 409)
    ok(api.admin.patch(path, json={"disabled": False}))
    refused(person.get("/api/auth/me"), 401)
    refused(browser.get("/api/auth/me"), 401)
    refused(api.http.post("/api/auth/link", json={"token": link}), 404)
    ok(browser.sign_in(person.username))


@pytest.mark.parametrize("change", [{"disabled": True}, {"is_admin": False}])
def test_a_former_admin_cannot_come_back_by_a_reset_link_for_another(api, change):
    leaving = api.person(is_admin=True)
    link = secret_of(ok(leaving.post(f"/api/users/{api.admin.id}/reset-link"))["path"])
    ok(api.admin.patch(f"/api/users/{leaving.id}", json=change))
    refused(api.http.post("/api/auth/link", json={"token": link}), 404)


def test_names_are_unique_whatever_their_case_and_hold_nothing_invisible(api):
    first, second = (f"/api/users/{api.person().id}" for _ in range(2))
    ok(api.admin.patch(first, json={"username": "Émile Straße"}))
    assert "taken" in refused(api.admin.patch(second, json={"username": "e\u0301mile STRASSE"}), 409)
    refused(api.admin.patch(second, json={"username": "Émile\u200b Straße"}), 422)
