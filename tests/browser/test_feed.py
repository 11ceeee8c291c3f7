"""A screen shows that its feed is dead, and mends itself when it returns."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.programs import free_port
from tests.support.shift import stretch

DOME = '[data-stove="S1"] [data-signal="dome_temp"] b'
DOME_LINE = "document.getElementById('trend-0').data?.[0].y"


def ago(seconds):
    return datetime.now(UTC) - timedelta(seconds=seconds)


def wait_for_dome_line(page, value):
    page.wait_for_function(f"() => {DOME_LINE}?.some((y) => Math.round(y) === {value})")


def test_readings_are_shown_live_and_marked_stale_when_they_stop(station, page):
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    station.open(page, "operator")
    expect(page.get_by_text("No live readings yet")).to_be_visible()

    station.signals = {"dome_temp": 1234.0}
    with station.feeding():
        expect(page.locator(DOME)).to_have_text("1234")
        expect(page.locator(".banner:visible")).to_have_count(0)
        wait_for_dome_line(page, 1234)
    expect(page.locator(".banner:visible")).to_contain_text("No fresh readings")
    expect(page.locator(DOME)).to_have_css("text-decoration-line", "line-through")
    assert hosts == {station.url.split("/")[2]}


def test_a_silent_socket_is_noticed_within_ten_seconds_and_never_given_up(advising, page):
    sockets, passing = [], [True]

    def relay(socket):
        sockets.append(socket)
        socket.connect_to_server().on_message(lambda text: passing and socket.send(text))

    page.route_web_socket("**/screen/*", relay)
    page.clock.install()
    advising.open(page)
    passing.clear()
    page.clock.fast_forward(10_000)
    assert page.get_by_text("No connection to the server").is_visible()
    assert page.get_by_role("button", name="Approve").count() == 0

    for _ in range(25):
        page.clock.fast_forward("01:00:00")
    assert len(sockets) >= 8
    passing.append(True)
    expect(page.get_by_text("No connection to the server")).to_be_hidden()


def test_after_the_server_returns_the_chart_has_what_it_missed(screens, station, page):
    site, _, _ = screens
    port, other_url = free_port(), station.url
    station.post(stretch(ago(600), 60))
    with site.serving(port=port) as station.url:
        station.open(page)
        wait_for_dome_line(page, 1290)
    expect(page.get_by_text("No connection to the server")).to_be_visible()
    expect(page.locator(DOME)).to_have_css("text-decoration-line", "line-through")

    station.url = other_url
    station.post(stretch(ago(300), 60, dome_temp=1250.0) + stretch(ago(0), 60, dome_temp=1260.0))
    with site.serving(port=port):
        wait_for_dome_line(page, 1250)
        expect(page.locator(DOME)).to_have_text("1260")
    assert page.evaluate(DOME_LINE).count(None) == 2


def test_a_tab_that_slept_is_brought_up_to_date_with_no_hole(station, page):
    end = ago(0)
    station.post(stretch(end - timedelta(seconds=240), 60))
    station.open(page)
    wait_for_dome_line(page, 1290)
    tab = page.context.new_cdp_session(page)
    tab.send("Page.setWebLifecycleState", {"state": "frozen"})
    for age, dome in ((160, 1280.0), (80, 1270.0), (0, 1260.0)):
        station.post(stretch(end - timedelta(seconds=age), 80, dome_temp=dome))
    tab.send("Page.setWebLifecycleState", {"state": "active"})
    expect(page.locator(DOME)).to_have_text("1260")
    wait_for_dome_line(page, 1260)
    assert {y and round(y) for y in page.evaluate(DOME_LINE)} == {1290, 1280, 1270, 1260}
