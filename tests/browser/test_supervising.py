"""The queue and the shift log, left open as a control room leaves them."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from dashboard.supervision.queue import BATTERIES_ON_A_PAGE
from tests.support.demo import log_in
from tests.support.shift import PASSWORD, TOO_MUCH_GAS, upset

SET_MODES = """async (address) => {
    const body = new FormData(document.getElementById("act"));
    for (const mode of ["shadow", "advisory"]) {
        body.set("mode", mode);
        await fetch(address, { method: "POST", body });
    }
}"""
CHOOSE_AND_PRESS_AT_ONCE = """(offer) => {
    offer.focus();
    offer.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
}"""
COME_BACK_TO_THE_TAB = "document.dispatchEvent(new Event('visibilitychange'))"


@pytest.fixture
def queue(station, page):
    """Open before the recommendation comes. Gives the address that sets S1's mode."""
    number = 1 + int(station.slug[1:]) // BATTERIES_ON_A_PAGE
    log_in(page, f"{station.url}/queue/?page={number}", "supervisor", PASSWORD)
    page.wait_for_selector(f"#queue-{station.slug}[data-connection=live]")
    stove_page = page.request.get(f"{station.url}/batteries/{station.slug}/stoves/S1/").text()
    station.signals = TOO_MUCH_GAS
    station.post(upset(datetime.now(UTC)))
    with station.feeding():
        yield re.search(r'"(/[^"]*/mode/)"', stove_page)[1]


def test_no_click_or_key_in_the_queue_lands_on_a_move_that_was_not_read(queue, station, page):
    approvals = []
    page.on("request", lambda sent: "/approve/" in sent.url and approvals.append(sent.url))
    entry = page.locator(f"#queue-{station.slug} .entry").first
    offer, approve = entry.locator(".offer"), entry.get_by_role("button", name="Approve")
    expect(page.locator("#waiting")).to_contain_text("S1")
    expect(approve).to_be_enabled()
    approve.hover()
    offer.focus()
    page.mouse.down()
    read, place = offer.get_attribute("data-key"), approve.bounding_box()

    page.evaluate(SET_MODES, queue)  # as another supervisor would
    expect(entry.locator(f'.offer[data-waiting]:not([data-key="{read}"])')).to_be_visible()
    expect(approve).to_be_enabled()
    assert approve.bounding_box() == place, "the new offer is under the pointer"
    page.mouse.up()
    page.keyboard.press("a")
    page.keyboard.press("Enter")

    chosen = approve.get_attribute("formaction")
    offer.evaluate(CHOOSE_AND_PRESS_AT_ONCE)
    page.wait_for_timeout(600)
    assert not approvals
    page.keyboard.press("a")
    expect(entry).to_contain_text("Move by hand now")
    assert approvals == [station.url + chosen]


@pytest.fixture
def cable(page):
    """While it is empty, the page's sockets are silent. The page's clock can be wound on."""
    passing = [True]

    def relay(socket):
        socket.connect_to_server().on_message(lambda text: passing and socket.send(text))

    page.route_web_socket(re.compile("/screen/"), relay)
    page.clock.install()
    return passing


def test_a_queue_that_is_cut_off_offers_nothing_and_is_back_a_day_later(
    cable, queue, station, page
):
    section, waiting = page.locator(f"#queue-{station.slug}"), page.locator("#waiting")
    expect(waiting).to_contain_text("S1")
    cable.clear()
    page.clock.fast_forward(10_000)
    expect(waiting).to_have_text("Not every stove is live.")
    assert section.get_by_role("button", name="Approve").count() == 0
    assert not section.locator(".poll").first.is_visible()
    page.clock.fast_forward("25:00:00")
    cable.append(True)
    expect(section.get_by_role("button", name="Approve").first).to_be_enabled()


def test_a_half_typed_note_outlasts_updates_an_outage_and_the_end_of_the_login(station, page):
    address = f"{station.url}/batteries/{station.slug}/handover/"
    log_in(page, address, "operator", PASSWORD)
    note, live = page.get_by_label("New note"), page.locator("#live")
    note.fill("Burner 2 hums")
    size = live.locator("*").count()

    page.route("**/*live", lambda route: route.abort())
    page.evaluate(COME_BACK_TO_THE_TAB)
    expect(page.locator("[data-when=lost]")).to_be_visible()
    page.get_by_role("button", name="Add note").click(force=True)  # would lose the text
    note.focus()
    page.unroute("**/*live")
    expect(live).to_have_attribute("data-connection", "live")
    assert live.locator("*").count() == size

    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    page.request.post(
        address, form={"text": "Next door", "token": "a", "csrfmiddlewaretoken": token}
    )
    page.evaluate(COME_BACK_TO_THE_TAB)
    expect(live).to_contain_text("Next door")
    expect(note).to_be_focused()

    page.context.clear_cookies(name="stoveops_session")
    page.evaluate(COME_BACK_TO_THE_TAB)
    page.locator("[data-when=logged-out]").get_by_text("Log in again").click()
    page.get_by_label("Username").fill("supervisor")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Password").press("Enter")
    expect(live).to_have_attribute("data-connection", "live")
    page.get_by_role("button", name="Add note").click()
    expect(live.locator(".thread").filter(has_text="Burner 2 hums")).to_contain_text("supervisor")
