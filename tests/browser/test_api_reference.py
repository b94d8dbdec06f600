from playwright.sync_api import expect


def test_the_api_reference_works_with_only_this_server(site, open_page):
    person = site.new_person()
    page = open_page(person, "/docs")
    route = page.locator("#operations-sign-in-get_me")
    route.locator(".opblock-summary-control").click()
    route.get_by_role("button", name="Try it out").click()
    with page.expect_response(
        lambda reply: reply.url.endswith("/api/auth/me") and "x-fewmask" in reply.request.headers
    ) as tried:
        route.get_by_role("button", name="Execute").click()
    expect(route.locator(".live-responses-table")).to_contain_text(tried.value.json()["username"])
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert f"{site.url}/openapi.json" in fetched
    assert [url for url in fetched if not url.startswith((site.url, "data:"))] == []
