from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.demo import log_in
from tests.support.shift import PASSWORD, stretch

CHART = "document.getElementById('chart')"
RANGE = f"{CHART}.layout.xaxis.range"
SIZE = "document.querySelectorAll('*').length"
TICKS = """async ([first, end]) => {
    const { ticks } = await import("/static/js/trends/clock.js");
    return ticks([Date.parse(first), Date.parse(end)], "Europe/Berlin", 4).ticktext;
}"""


def cursor_values(page):
    return page.locator(".values tr:has([data-line=S1]) [data-cursor]")


def test_a_trend_zooms_stays_live_and_recovers(station, page):
    station.post(stretch(datetime.now(UTC), 600))
    address = f"{station.url}/trends/{station.slug}/?stove=S1&signal=dome_temp&minutes=10"
    log_in(page, address, "operator", PASSWORD)
    page.wait_for_function(f"() => !!{CHART}?.layout")
    box = page.locator("#chart").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 300)
    expect(cursor_values(page)).to_have_text("1290")
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + 300, steps=3)
    with page.expect_response("**/data/*start=*"):
        page.mouse.up()
    first, end = zoomed = page.evaluate(RANGE)
    assert 170_000 < end - first < 220_000

    # New readings and another signal keep the zoom, and so does the address.
    station.post_now(dome_temp=1333.0)
    page.get_by_label("Gas flow").check()
    expect(cursor_values(page)).to_have_count(2)
    assert page.evaluate(RANGE) == zoomed
    page.reload()
    expect(page.get_by_label("Gas flow")).to_be_checked()
    assert page.wait_for_function(f"() => {CHART}.layout && {RANGE}").json_value() == zoomed

    page.get_by_role("button", name="Back to live").click()
    highest = page.locator(".values tr:has([data-line=S1]) td:last-child").first
    expect(highest).to_have_text("1333")
    size = page.evaluate(SIZE)
    page.route("**/data/*", lambda route: route.abort())
    station.post_now(dome_temp=1344.0)
    expect(page.get_by_text("this trend is out of date").first).to_be_visible()
    page.unroute("**/data/*")
    expect(highest).to_have_text("1344")  # what came meanwhile is there
    expect(page.get_by_text("this trend is out of date").first).to_be_hidden()
    assert page.evaluate(SIZE) < size + 60

    autumn = page.evaluate(TICKS, ["2026-10-24T23:00Z", "2026-10-25T02:00Z"])
    assert autumn == ["01:00 +02:00", "02:00 +02:00", "02:00 +01:00", "03:00 +01:00"]
    spring = page.evaluate(TICKS, ["2026-03-28T23:00Z", "2026-03-29T02:00Z"])
    assert spring == ["2026-03-29", "01:00 +01:00", "03:00 +02:00", "04:00 +02:00"]


def test_a_replay_plays_and_keeps_its_gap(station, page):
    now = datetime.now(UTC)
    station.post(stretch(now - timedelta(minutes=5), 150) + stretch(now, 150, dome_temp=1301.0))
    log_in(page, f"{station.url}/cycles/{station.slug}/?stove=S1", "operator", PASSWORD)
    page.locator("tbody a").click()
    dome = page.locator(".values tbody", has_text="Dome").locator("[data-cursor]")
    expect(dome).to_have_text("1290")
    slider = page.get_by_label("Time of the cursor")
    slider.fill("500")
    expect(dome).to_have_text("—")
    slider.fill("990")
    page.get_by_role("button", name="Play").click()
    expect(slider).to_have_value("1000")
    expect(dome).to_have_text("1301")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
