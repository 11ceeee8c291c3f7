"""The screen stays up, and its buttons, token and socket follow whoever is logged in."""

from playwright.sync_api import expect

from tests.support.accessibility import serious_findings
from tests.support.shift import PASSWORD

MARK_PAGE = "window.neverLeft = true"


def type_login(page, name, password):
    for text, key in ((name, "Tab"), (password, "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)


def test_a_supervisor_takes_over_and_decides_by_keyboard_alone(advising, page):
    advising.open(page, "operator")
    page.evaluate(MARK_PAGE)
    expect(page.get_by_text("Waiting for a supervisor").first).to_be_visible()
    page.locator("summary:has(.user)").focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    type_login(page, "supervisor", "mistyped")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("password")
    expect(page.locator(".user")).to_have_text("operator")
    assert serious_findings(page) == []
    page.keyboard.type(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".user")).to_have_text("supervisor")

    stove = page.locator('article[data-stove="S1"]')
    reject = stove.get_by_role("button", name="Reject…")
    reject.focus()
    advising.signals = advising.signals | {"waste_gas_temp": 253.0}
    expect(stove.locator('[data-signal="waste_gas_temp"] b')).to_have_text("253")
    expect(reject).to_be_enabled()
    expect(reject).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("rejected")
    expect(stove).to_be_focused()  # its button has gone, and no other has taken its place
    assert page.evaluate("window.neverLeft")


def test_a_login_that_ends_or_changes_in_another_window_is_followed(station, page):
    station.open(page)
    page.evaluate(MARK_PAGE)
    form = {"csrfmiddlewaretoken": page.locator("#act input").input_value()}
    other_window = page.request
    other_window.post(f"{station.url}/accounts/logout/", form=form)
    expect(page.get_by_text("Your login has ended")).to_be_visible()
    page.get_by_role("link", name="Log in again").click()
    type_login(page, "engineer", PASSWORD)
    expect(page.locator(".user")).to_have_text("engineer")
    expect(page.get_by_text("Your login has ended")).to_be_hidden()

    form = {"csrfmiddlewaretoken": page.locator("#act input").input_value()}
    form |= {"username": "operator", "password": PASSWORD}
    assert other_window.post(f"{station.url}/accounts/login/", form=form).ok
    expect(page.locator(".user")).to_have_text("operator")
    expect(page.locator("body")).to_have_attribute("data-connection", "live")
    assert page.evaluate("window.neverLeft")
