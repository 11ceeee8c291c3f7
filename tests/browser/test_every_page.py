"""Every page of the demo, in an upset: accessible in both themes, and sealed off from other hosts.

Pages are found by following links from the navigation on, so a new one is covered unasked.
"""

from urllib.parse import urldefrag, urlsplit

import pytest
from django.urls import resolve

from dashboard.navigation import AT_HAND
from tests.support.accessibility import serious_findings
from tests.support.demo import add_display, log_in
from tests.support.installation import Installation
from tests.support.shift import PASSWORD

NOTE_REFUSALS = """window.refused = [];
addEventListener("securitypolicyviolation", (it) => refused.push(`CSP: ${it.blockedURI}`));"""
# Charts redraw a moment after the window shrinks, and later on a busy machine.
TOO_WIDE = """async () => {
    for (let looks = 0; looks < 50; looks++) {
        await new Promise((done) => setTimeout(done, 200));
        if (document.documentElement.scrollWidth <= innerWidth) return [];
    }
    return ["wider than a tablet"];
}"""
LINKS = "[...document.links].filter((it) => it.origin === origin).map((it) => it.href)"
SWAGGER = "/api/v1/docs"
STARTS = ["/", "/plant/", "/wall/", "/wall/pair/", "/accounts/login/", SWAGGER]
# Django's own pages are much alike, so these stand for them.
ADMIN = {"admin:index", "admin:casebase_blastcase_changelist", "admin:casebase_blastcase_change"}
FAR_FROM_THE_MENUS = {"alarms:alarm", "alarms:tune", "forecasts:detail", "commissioning:run"}


def is_page(page, address):
    """An error page is one too, and the console then tells of its status."""
    headers = page.request.get(address).headers
    return "html" in headers["content-type"] and "content-disposition" not in headers


def faults_of(page, address):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.emulate_media(color_scheme="light")
    page.goto(address)
    if address.endswith(SWAGGER):  # its markup is not ours to mend
        page.get_by_role("button", name="Authorize", exact=True).wait_for()
        return page.evaluate("refused")
    faults = serious_findings(page)
    page.set_viewport_size({"width": 768, "height": 1024})
    page.emulate_media(color_scheme="dark")
    faults += page.evaluate(TOO_WIDE)
    faults += serious_findings(page, "color-contrast", "scrollable-region-focusable")
    return faults + page.evaluate("refused")


def visit_all(page, url):
    """Gives the faults of one page of each view."""
    waiting, tried, faults, heard = [url + path for path in STARTS], set(), {}, []
    page.add_init_script(NOTE_REFUSALS)
    page.on("console", lambda said: said.type == "error" and heard.append(said.text))
    page.on("pageerror", lambda error: heard.append(error.stack))
    page.on("request", lambda it: is_foreign(it.url, url) and heard.append(f"asks for {it.url}"))
    for address in waiting:
        view = resolve(urlsplit(address).path).view_name
        if view in tried or (view.startswith("admin:") and view not in ADMIN):
            continue
        tried.add(view)
        if is_page(page, address):
            faults[view] = faults_of(page, address) + heard
            heard.clear()
            waiting += [urldefrag(link).url for link in page.evaluate(LINKS)]
    return faults


def is_foreign(address, url):
    return urlsplit(address).netloc not in ("", urlsplit(url).netloc)


@pytest.mark.longest
@pytest.mark.timeout(600)
def test_no_page_has_a_serious_finding_or_reaches_another_host(tmp_path, page):
    with Installation(tmp_path, STOVEOPS_DEMO_PASSWORD=PASSWORD).serving("demo") as url:
        log_in(page, f"{url}/demo/faults/", "engineer", PASSWORD)
        page.get_by_role("button", name="Open dome thermocouple S1").click()
        page.goto(add_display(page, url, "demo"), wait_until="commit")
        page.locator("#alarm-now .unacknowledged").wait_for()
        faults = visit_all(page, url)
    assert {view: found for view, found in faults.items() if found} == {}
    assert faults.keys() >= {*(it.view for it in AT_HAND), *ADMIN, *FAR_FROM_THE_MENUS, "wall:wall"}
