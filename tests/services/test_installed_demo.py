"""The wheel's `stoveops demo`, outside the checkout, as a supervisor sees it."""

import subprocess
import sys

import pytest
from playwright.sync_api import TimeoutError as PageTimeout
from playwright.sync_api import expect

from tests.support.demo import log_in
from tests.support.installation import CHECKOUT, Installation
from tests.support.programs import find_program, wait_until

PACKAGES = ("stoveops", "dashboard", "inference", "casebase")
CARRIED = ("static/", "locale/")  # inside the first package
PASSWORD = "only for this test"
PATIENCE_MS = 90_000


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def install(source, target):
    """Its dependencies, and what builds it, are this environment's."""
    alone = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *alone, "--target", target, source)
    return target


def contents(target):
    files = (it for name in PACKAGES for it in (target / name).rglob("*") if it.is_file())
    return {str(it.relative_to(target)): it.read_bytes() for it in files if it.suffix != ".pyc"}


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, CHECKOUT)
    return install(*folder.glob("*.whl"), folder / "installed")


def test_a_git_url_installs_the_same_as_the_wheel_and_neither_lacks_a_file(target, tmp_path):
    """From a commit of the working tree, so that what git ignores is left out."""
    repository = tmp_path / "repository"
    run(find_program("git"), "init", repository)
    git = ["git", "--git-dir", repository / ".git", "--work-tree", CHECKOUT]
    run(*git, "add", "--all", cwd=CHECKOUT)
    run(*git, "-c", "user.name=Tests", "-c", "user.email=tests@localhost", "commit", "-m", "Tree")
    files = contents(target)
    assert contents(install(f"git+{repository.as_uri()}", tmp_path / "installed")) == files

    wanted = run(*git, "ls-files", *PACKAGES, *CARRIED, cwd=CHECKOUT).splitlines()
    wanted = {f"stoveops/{name}" if name.startswith(CARRIED) else name for name in wanted}
    wanted |= {name.removesuffix(".po") + ".mo" for name in wanted if name.endswith(".po")}
    assert {"stoveops/static/css/parts.css", "dashboard/templates/base.html"} < wanted
    assert wanted - files.keys() == set()


@pytest.fixture
def installed(target, tmp_path):
    """The wheel's files come first on the path."""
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
