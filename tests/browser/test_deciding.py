"""Live updates never get between a supervisor and a decision."""

from playwright.sync_api import expect

from tests.support.accessibility import serious_findings

SET_MODE = """async (mode) => {
    const body = new FormData(document.getElementById("act"));
    body.set("mode", mode);
    const address = document.querySelector("[name=mode]").formAction;
    return (await fetch(address, { method: "POST", body })).ok;
}"""
NOTE_NEW_BUTTONS = """() => new MutationObserver(() => {
    const button = document.querySelector(".task .primary");
    if (button && button !== window.known)
        [window.known, window.born] = [button, button.ariaDisabled];
}).observe(document.getElementById("live"), { subtree: true, childList: true })"""


def replace_recommendation(page):
    """As another supervisor's change of mode would."""
    old = page.locator(".task.calling").get_attribute("data-key")
    assert page.evaluate(SET_MODE, "shadow")
    assert page.evaluate(SET_MODE, "advisory")
    page.wait_for_selector(f'.task.calling:not([data-key="{old}"])')


def test_an_approval_becomes_an_instruction_and_is_in_the_audit_log(advising, page):
    advising.open(page)
    task = page.locator('[data-stove="S1"] .task:visible')
    task.get_by_role("button", name="Approve").click()
    expect(page.locator("#answer")).to_contain_text("move the valve by hand")
    expect(task).to_contain_text("Move by hand now")
    page.get_by_text("Review", exact=True).click()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("row").filter(has_text=advising.slug).first).to_contain_text("Approved")


def test_a_click_that_began_on_one_recommendation_never_approves_the_next(advising, page):
    approvals = []
    page.on("request", lambda request: "approve" in request.url and approvals.append(request))
    advising.open(page, path="stoves/S1/")
    approve = page.get_by_role("button", name="Approve")
    expect(approve).to_be_enabled()
    approve.hover()
    page.mouse.down()
    page.evaluate(NOTE_NEW_BUTTONS)
    replace_recommendation(page)
    assert page.evaluate("window.born") == "true", "a new offer takes no click at first"
    expect(approve).to_be_enabled()
    page.mouse.up()
    page.keyboard.press("Enter")
    assert page.evaluate(SET_MODE, "off")
    assert not approvals


def test_an_override_keeps_what_is_typed_through_updates_and_refusals(advising, page):
    advising.open(page, path="stoves/S1/")
    page.get_by_role("button", name="Override…").click()
    dialog = page.locator("dialog[open]")
    gas, reason = dialog.get_by_label("Gas valve"), dialog.get_by_label("Reason")
    reason.fill("Smoke at the stack")
    replace_recommendation(page)
    expect(dialog.get_by_text("This recommendation no longer stands")).to_be_visible()
    expect(reason).to_be_focused()

    dialog.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Override…").click()
    gas.fill("10")
    gas.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("20")
    expect(reason).to_have_value("Smoke at the stack")
    assert serious_findings(page) == []
    gas.fill("54")
    gas.press("Enter")
    expect(page.locator(".task:visible")).to_contain_text("54.0 %")
    expect(page.locator(".events")).to_contain_text("Smoke at the stack")
    expect(dialog).to_have_count(0)


def test_refusals_and_lost_requests_are_shown(advising, page):
    advising.open(page, path="stoves/S1/")
    page.get_by_role("button", name="Auto…").click()
    page.get_by_role("button", name="Start auto").click()
    expect(page.locator("dialog[open]").get_by_role("alert")).to_contain_text("Writing is off")
    page.keyboard.press("Escape")

    page.route("**/mode/", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Shadow").click()
    expect(page.locator("#answer")).to_contain_text("No answer came")
    page.get_by_role("button", name="Shadow").click()
    expect(page.get_by_role("button", name="Shadow")).to_have_attribute("aria-pressed", "true")
