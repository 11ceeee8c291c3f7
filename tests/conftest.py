import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support import programs
from tests.support.flushing import flush_past_the_audit_guard  # noqa: F401
from tests.support.installation import Installation
from tests.support.plant import SITE_FILE

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ON_POSTGRESQL = os.environ.get("TEST_DATABASE") == "postgresql"
PASSWORD = "a password for tests"


def pytest_collection_modifyitems(config, items):
    """The second pass, on PostgreSQL, repeats only the tests that use the test database."""
    items.sort(key=lambda item: not item.get_closest_marker("longest"))
    if ON_POSTGRESQL:
        items[:] = [
            item
            for item in items
            if _uses_database(item) and not item.get_closest_marker("one_database")
        ]


def _uses_database(item):
    return item.get_closest_marker("django_db") or {"db", "transactional_db"} & {*item.fixturenames}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip fails in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def postgres_port():
    with programs.postgres_server() as port:
        yield port


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if ON_POSTGRESQL:
        from django.conf import settings

        settings.DATABASES["default"]["PORT"] = request.getfixturevalue("postgres_port")


@pytest.fixture
def redis_url():
    with programs.redis_server() as url:
        yield url


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """Copy it: that is seconds quicker than `init`."""
    site = Installation(tmp_path_factory.mktemp("new-home"))
    site.run("init")
    return site.home


@pytest.fixture
def embedded(tmp_path, new_home):
    """An initialised site on SQLite, driven through its commands."""
    return Installation(shutil.copytree(new_home, tmp_path / "home"))


@pytest.fixture
def distributed(tmp_path, postgres_port, redis_url):
    """An initialised site on PostgreSQL and Redis. Start its workers with `site.start`."""
    database_url = programs.new_database(postgres_port)
    site = Installation(tmp_path / "home", DATABASE_URL=database_url, REDIS_URL=redis_url)
    site.run("init")
    return site


@pytest.fixture(autouse=True)
def _forget_equipment():
    """Each test's battery has the same id and revision, which is how equipment is cached."""
    if equipment := sys.modules.get("stoveops.control.equipment"):
        equipment.loaded.clear()


@pytest.fixture
def battery(db):
    from stoveops.plant.sites import save_site

    return save_site(SITE_FILE, "tests")


def _user_in(role):
    @pytest.fixture(name=role)
    def user(db, django_user_model):
        from django.contrib.auth.models import Group

        from stoveops.access.roles import create_roles

        create_roles()
        user = django_user_model.objects.create_user(role, password=PASSWORD)
        user.groups.add(Group.objects.get(name=role))
        return user

    return user


operator, supervisor, engineer = map(_user_in, ["operator", "supervisor", "engineer"])


@pytest.fixture
def browser():
    """Not shared between tests: while Playwright's loop runs, Django refuses database calls."""
    from playwright.sync_api import sync_playwright

    chromium = programs.find_program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A control-room screen. A script error on it fails the test."""
    page = browser.new_page(viewport={"width": 1920, "height": 1080})
    page.set_default_timeout(60_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    assert not errors
