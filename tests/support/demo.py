"""The demo's plant and models as a real site, which is fed through the API."""

from stoveops.simulator.designs import DEMO

PUT_IN_SERVICE = """
from stoveops.commissioning.runs import store
from stoveops.demo import learned
from stoveops.plant.models import Battery
store(Battery.objects.get(), learned.load(), "tests", activate=True)
"""


def commission_as_demo(site):
    site.load_site(DEMO.site_text)
    site.run("shell", "--no-imports", "--command", PUT_IN_SERVICE)


def log_in(page, url, name, password):
    page.goto(url)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()


def add_display(page, url, slug):
    """As the engineer who is logged in on this page. Gives the display's link."""
    page.goto(f"{url}/wall/{slug}/displays/")
    page.get_by_label("Where it hangs").fill("North wall")
    page.get_by_role("button", name="Add a display").click()
    return page.locator("#link").input_value()
