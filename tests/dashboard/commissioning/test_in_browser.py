import pytest
from playwright.sync_api import expect

from stoveops.commissioning.documents import as_html
from stoveops.commissioning.runs import store
from stoveops.simulator.designs import DEMO
from tests.support.commissioned import demo_battery, demo_result


def test_a_run_started_in_the_browser_reports_back_from_its_own_process(embedded, page):
    embedded.load_site(DEMO.site_text)
    password = embedded.run("create_user", "eng", "--role", "engineer")
    with embedded.serving() as url:
        page.goto(f"{url}/commissioning/")
        page.fill("[name=username]", "eng")
        page.fill("[name=password]", password)
        page.press("[name=password]", "Enter")
        page.get_by_role("button", name="Start commissioning").click()
        expect(page.locator(".notice.error")).to_contain_text("no history", timeout=120_000)


@pytest.fixture
def saved_report(db, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(as_html(store(demo_battery(), demo_result(), "tests", activate=False)), "utf-8")
    return path


def test_the_saved_report_draws_its_charts_with_no_server(saved_report, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(saved_report.as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(4, timeout=60_000)
    assert requests == [saved_report.as_uri()]
