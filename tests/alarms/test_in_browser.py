"""One real server, with its watchdog, and one real browser."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.shift import Station, set_up, site_named, stretch

expect.set_options(timeout=60_000)
COUNT_BEEPS = """
window.beeps = 0;
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (when) { window.beeps++; start.call(this, when); };
"""


def test_an_alarm_sounds_is_silenced_and_is_acknowledged_from_any_page(embedded, page):
    [(slug, token)] = set_up(embedded, [site_named("north")]).items()
    page.add_init_script(COUNT_BEEPS)
    banner = page.get_by_role("region", name="Alarms")
    silence = banner.get_by_role("button", name="Silence")
    with embedded.serving() as url:
        station = Station(url, slug, token)
        station.open(page, "operator")
        expect(banner).to_contain_text("No alarms")

        station.post(stretch(datetime.now(UTC) - timedelta(seconds=30), 30))  # and no more
        expect(banner).to_contain_text("Link lost")
        page.get_by_role("heading", level=1).click()
        page.wait_for_function("() => beeps > 0")
        silence.click()

        page.goto(f"{url}/alarms/")
        expect(page.locator("#alarm-list")).to_contain_text("Unacknowledged")
        expect(silence).to_be_hidden()
        banner.get_by_role("button", name="Acknowledge").click()
        expect(banner).to_contain_text("0 of 1 unacknowledged")
        expect(page.locator("#alarm-list")).to_contain_text("operator")
        expect(banner.get_by_text("Not acknowledged")).to_be_hidden()
    expect(banner.get_by_text("Alarms cannot be read")).to_be_visible()
    expect(silence).to_be_visible()
