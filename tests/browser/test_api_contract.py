from datetime import UTC, datetime

from playwright.sync_api import expect

from tests.support.fuzzing import fuzz
from tests.support.shift import Station, upset


def test_generated_requests_get_only_the_documented_answers(screens):
    _, url, tokens = screens
    slug, token = tokens.popitem()
    Station(url, slug, token).post(upset(datetime.now(UTC)))
    brief = ["--phases", "fuzzing", "--max-examples", "6"]
    result = fuzz(url, slug, token, *brief, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 11" in result.stdout


def test_the_docs_page_works_under_the_content_policy_with_no_other_host(screens, page):
    _, url, _ = screens
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    assert (
        "default-src 'self'" in page.goto(f"{url}/api/v1/docs").headers["content-security-policy"]
    )
    page.get_by_text("List Decisions").click()
    expect(page.get_by_text("Supervisors' answers to recommendations.")).to_be_visible()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
    assert [address for address in asked if not address.startswith((url, "data:"))] == []
    assert complaints == []
