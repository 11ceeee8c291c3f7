"""The wheel's `stoveops demo`, outside the checkout, as a supervisor sees it."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import TimeoutError as PageTimeout
from playwright.sync_api import expect

from tests.support.demo import log_in
from tests.support.installation import Installation
from tests.support.programs import wait_until

CHECKOUT = Path(__file__).parents[2]
PASSWORD = "only for this test"
PATIENCE_MS = 90_000


@pytest.fixture
def installed(tmp_path):
    """The wheel's files come first on the path. Its dependencies are this environment's."""
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    target = tmp_path / "installed"
    subprocess.run([*pip, "install", "--no-deps", "--target", target, CHECKOUT], check=True)
    site = Installation(
        tmp_path / "home",
        PYTHONPATH=str(target),
        STOVEOPS_DEMO_PASSWORD=PASSWORD,
        DATABASE_URL="postgres://127.0.0.1:1/a-real-site",
    )
    site.program = [sys.executable, target / "bin" / "stoveops"]
    return site


def approve_a_move(page):
    """The plant runs on, so a recommendation may rightly be gone by the time of the click."""
    try:
        page.get_by_role("button", name="Approve").first.click(timeout=20_000)
        page.get_by_text("confirmed", exact=True).first.wait_for(timeout=10_000)
    except PageTimeout:
        page.reload()
        return False
    return True


def test_the_demo_moves_a_valve_and_fails_over(installed, page):
    with installed.serving("demo", "--speed", 4) as url:
        log_in(page, url, "supervisor", PASSWORD)
        expect(page.get_by_text("SIMULATION").first).to_be_visible(timeout=PATIENCE_MS)
        expect(page.locator("[data-stove] .js-plotly-plot")).to_have_count(3, timeout=PATIENCE_MS)

        page.goto(f"{url}/demo/faults/")
        page.get_by_role("button", name="Lean gas").click()
        page.goto(url)
        wait_until(lambda: approve_a_move(page), "a confirmed move", seconds=180)

        page.goto(f"{url}/demo/faults/")
        for stove in ("S1", "S2", "S3"):
            page.get_by_role("button", name=f"Dead gas meter {stove}").click()
        page.goto(url)
        expect(page.get_by_text("has taken over").first).to_be_visible(timeout=PATIENCE_MS)

        page.goto(f"{url}/audit/")
        expect(page.get_by_text("Approved: ").first).to_be_visible(timeout=PATIENCE_MS)
    assert [path.name for path in installed.home.iterdir()] == ["demo"]
