from playwright.sync_api import expect

from tests.support.demo import add_display, log_in
from tests.support.shift import PASSWORD

DOME = '[data-stove="S1"] [data-signal="dome_temp"] b'


def as_after_an_upgrade(route):
    answer = route.fetch()
    route.fulfill(response=answer, headers=answer.headers | {"stoveops-release": "the next"})


def test_a_wall_is_paired_follows_an_upgrade_and_goes_dark_when_revoked(station, browser, page):
    console = browser.new_page()
    log_in(console, f"{station.url}/audit/", "engineer", PASSWORD)
    link, asked = add_display(console, station.url, station.slug), []
    page.on("request", lambda request: asked.append(request.url))

    with station.feeding():
        page.goto(link, wait_until="commit")
        expect(page.locator(DOME)).to_have_text("1290")
        assert page.url == f"{station.url}/wall/"
        assert link.split("#")[1] not in "".join(asked)

        with page.expect_event("load"), page.expect_request("**/wall/"):
            page.route("**/wall/alarms/", as_after_an_upgrade, times=1)
        station.signals = {"dome_temp": 1292.0}
        expect(page.locator(DOME)).to_have_text("1292")

        console.get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("This display has been revoked")).to_be_visible()
        expect(page.locator("#live")).to_have_css("opacity", "0")
